"""Worlds with one agent, which takes a step and gets a reward."""
