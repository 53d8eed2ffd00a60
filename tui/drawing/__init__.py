"""Grids of characters, and charts on them."""
