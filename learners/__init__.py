"""Evaluators, search and learning rules. Nothing here knows any particular game."""
