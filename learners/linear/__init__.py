"""Linear evaluators, learned by temporal differences and by Samuel's scheme.

Both change the weights in Linear.learn of model.py. Their targets come from:

    td.py        TdUpdates.td and TdUpdates.td_leaf
    samuel.py    Alpha.learn_from_game
"""
