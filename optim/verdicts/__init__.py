"""What the end of a run does and does not show."""
