"""Panes and dialogs. Each shows what it is given, and posts a message when the user does something."""
