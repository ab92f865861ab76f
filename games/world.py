"""What games and tasks have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Recipe:
    """How a learner is best used on one world, where that differs from the learner's defaults."""

    episodes: int | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    steps: int | None = None
    """For a task, a budget in place of `episodes`."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class World:
    """Something to learn: a `Game` or a `Task`."""

    name: str
    summary: str = ""
    version: int = 1
    """Raised whenever the rules or the order of moves change. Checkpoints record it."""
    earlier_versions: tuple[int, ...] = ()
    """Other versions that had these same rules, and whose checkpoints are to be accepted."""
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    """Recipes by the name of their learner. The first names the world's default learner."""
    source: str | None = None
    """The text of the map that the world was read from. Checkpoints carry it with them."""

    file: tuple[bytes, str] | None = None
    """The source and the path of the `.py` file that the world was read from."""

    @property
    def location(self) -> str:
        """What to type in a command to name this world."""
        return self.file[1] if self.file else self.name

    def __copy__(self) -> Self:
        """A world never changes, and positions and agents know theirs by its identity."""
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
