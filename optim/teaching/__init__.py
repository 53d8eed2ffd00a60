"""Marks students' work: typed answers, exercises and their own optimizers."""
