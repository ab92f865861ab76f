"""Linear evaluators, learned by temporal differences and by Samuel's scheme."""
