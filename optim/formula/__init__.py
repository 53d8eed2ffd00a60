"""Formulas as people type them: read, differentiated, evaluated and printed, never run as Python."""
