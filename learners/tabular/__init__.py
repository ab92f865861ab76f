"""Learners that keep a number for each state, or for each state and action."""
