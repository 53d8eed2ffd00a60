"""Runs and pictures as text and files."""
