"""Tournaments: many agents, one rating list, and an answer to "which checkpoint is best?"."""
