"""Training in rounds, which the learners with networks share."""
