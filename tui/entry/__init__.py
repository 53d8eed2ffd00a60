"""gdtui, a debugger for optimizers. This folder is installed as the top of the package."""

__version__ = "0.2.0"
