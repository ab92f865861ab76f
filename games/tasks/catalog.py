"""The built-in tasks. Their models are built when they are first used."""

from games.tasks import chains, textbook
from games.tasks.cart_pole import CART_POLE
from games.tasks.mountain_car import MOUNTAIN_CAR
from games.tasks.unit_square import UNIT_SQUARE

TASKS = (
    textbook.MITCHELL_GRID,
    textbook.GRID_4X3,
    textbook.DYNA_MAZE,
    textbook.BLOCKING_MAZE,
    textbook.SHORTCUT_MAZE,
    textbook.CLIFF,
    textbook.WINDY,
    chains.RANDOM_WALK,
    chains.chain(),
    chains.tree(),
    textbook.TWO_DOORS,
    UNIT_SQUARE,
    CART_POLE,
    MOUNTAIN_CAR,
)
