"""What the keys do and what the screen holds, with no terminal in it."""
