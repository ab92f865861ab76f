"""Players that look ahead with an evaluator."""
