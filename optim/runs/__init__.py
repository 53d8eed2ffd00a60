"""The one loop, its history, and the replay that explains a step."""
