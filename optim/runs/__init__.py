"""A run, its history, and the replay that explains a step."""
