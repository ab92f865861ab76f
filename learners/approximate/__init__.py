"""Learners for states that are too many to list: each update also changes similar states."""
