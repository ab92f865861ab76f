"""A game in the terminal: its state, and the prompt that shows and changes it."""
