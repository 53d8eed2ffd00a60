"""The scene, its runs and the cursor: all that the screen is a function of."""
