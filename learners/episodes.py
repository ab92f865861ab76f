"""The episode loop for tasks: reset, act, step, update."""

from games.compiled import Compiled, kernel
from games.compiled.arrays import Ints, Reals
from games.randomness import Random, derive_seed
from games.tasks.task import ENDED, Environment, Task


class Policy(Compiled):
    """Acts in a task, and may learn from each step."""

    @kernel
    def begin(self, episode: int) -> None:
        """Episode number `episode` of this batch is about to start."""

    @kernel
    def act(self, environment: Environment, random: Random) -> int:
        raise NotImplementedError

    @kernel
    def update(self, action: int, reward: float, environment: Environment) -> None:
        """Learn from the step just taken. The environment is now in the next state."""


class RandomPolicy(Policy):
    @kernel
    def act(self, environment: Environment, random: Random) -> int:
        return random.below(environment.actions)


class Episodes(Compiled):
    """Runs a policy in a task."""

    environment: Environment
    policy: Policy
    chance: Random  # the environment's
    luck: Random  # the policy's
    gamma: float
    max_steps: int

    def __init__(self, task: Task, policy: Policy, seed: int) -> None:
        self.environment, self.policy = task.environment(), policy
        self.chance = Random(derive_seed(seed, "chance"))
        self.luck = Random(derive_seed(seed, "luck"))
        self.gamma, self.max_steps = task.gamma, task.max_steps

    @kernel
    def run(self, first: int, returns: Reals, discounted: Reals, steps: Ints) -> None:
        """Run the episodes from number `first` on, adding to one entry of each array for each."""
        environment, policy = self.environment, self.policy
        for episode in range(len(returns)):
            self.chance.restart(first + episode)
            self.luck.restart(first + episode)
            environment.reset(self.chance)
            policy.begin(episode)
            side, discount = 1.0, 1.0
            while side != ENDED and steps[episode] < self.max_steps:
                action = policy.act(environment, self.luck)
                reward = environment.step(action, self.chance)
                policy.update(action, reward, environment)
                returns[episode] += side * reward
                discounted[episode] += side * discount * reward
                steps[episode] += 1
                side *= environment.continuation
                discount *= self.gamma
