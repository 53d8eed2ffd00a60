"""Objectives: surfaces, formulas, logistic regression and a caller's own functions."""
