"""Neural networks: fast inference for play, and the two ways to train one by self-play."""
