"""Lessons: Markdown files with scenes and goals."""
