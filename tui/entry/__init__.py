"""gdtui, a debugger for optimizers. This folder is installed as the top of the package."""
