"""The care for real terminals that Textual lacks. Its private names are used here alone."""
