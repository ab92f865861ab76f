"""The parts that the learners of tasks are built from: representation, exploration, schedule."""
