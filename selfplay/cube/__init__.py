"""Agents with the doubling cube: a search that values a position at the score, and its players."""
