"""Objectives: surfaces, formulas, losses on data, and a user's own functions or file."""
