"""The app on a real terminal. Only this package imports Textual."""
