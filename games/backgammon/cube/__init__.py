"""The doubling cube and match play: a layer above the game, which stays cubeless."""
