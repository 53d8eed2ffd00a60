"""Optimizers: update rules, step lengths and batches, and the text that names them."""
