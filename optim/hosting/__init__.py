"""Runs a user's Python file in a process of its own, with time-outs."""
