"""AlphaZero with Gumbel search. torch is imported only once a network is made."""
