"""The worlds: rules, features and notation of the games, and the one-agent tasks.

Nothing here knows about learning. One convention holds everywhere: a board is seen from the side
that is about to move, and every result or value is that side's points.
"""
