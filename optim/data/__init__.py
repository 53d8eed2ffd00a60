"""Labelled tables: the built-in ones, and files as people save them."""
