"""The classic experiments. Each is a short declaration over the public API, and so an example."""
