"""What a pane can show. Each module here that defines a named View is found by the registry."""
