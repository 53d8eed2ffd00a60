"""The Textual app: what each key does, and the screen that shows it."""
