"""From a user's function, object, class or `.py` file to an `Agent`."""

import copy
import dataclasses
import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from games.core.game import Game
from games.errors import InputError, find_name, fold_name
from games.loading.user_code import is_code, load_file, name_of
from learners.evaluator import Evaluator
from selfplay.agents.agent import Agent, Traits
from selfplay.agents.options import Options, join_name, take_option, with_options
from selfplay.agents.python_evaluator import PythonEvaluator
from selfplay.agents.python_players import OFFERED, PythonPlayer, parameters_of
from selfplay.agents.searching import searching_agent

Given = Mapping[str, object]
"""Options from a call in Python, which a user's code gets just as they are."""
NONE: Given = {}
SHAPES = "a function choose(position, dice) or value(position), or an object with such a method"


def from_file(game: Game, path: Path, name: str, options: str, given: Given = NONE) -> Agent:
    module = load_file(path)
    classes = [
        thing
        for thing in vars(module).values()
        if isinstance(thing, type) and thing.__module__ == module.__name__
    ]
    with_choose = [thing for thing in classes if hasattr(thing, "choose")]
    if hasattr(module, "choose"):
        return python_agent(game, module.choose, name, options, given)
    if len(with_choose) == 1:
        return python_agent(game, with_choose[0], name, options, given)
    if hasattr(module, "value"):
        return _evaluating(game, module.value, name, options, given)
    raise InputError(
        f"{path} must define choose(position, dice), or one class with that method,"
        " or value(position)"
    )


def from_object(game: Game, thing: Any, options: str, name: str = "", given: Given = NONE) -> Agent:
    if not is_code(thing):
        raise InputError(
            f"an agent is a name, a path, an Agent, a Run, {SHAPES}; not {type(thing).__name__}"
        )
    name = name or join_name(name_of(thing), with_options(options, given, plain_only=True))
    if isinstance(thing, Evaluator):
        return searching_agent(
            game, partial(copy.deepcopy, thing), name, with_options(options, given)
        )
    if hasattr(thing, "choose"):
        return python_agent(game, thing, name, options, given)
    if isinstance(thing, type):
        raise InputError(f"the class {thing.__name__} has no method choose: give an object of it")
    if callable(getattr(thing, "value", None)):
        return _evaluating(game, thing.value, name, options, given)
    is_evaluator = _takes_a_position_alone(getattr(thing, "forward", thing))  # as in torch
    return (_evaluating if is_evaluator else python_agent)(game, thing, name, options, given)


def python_agent(game: Game, chooser: Any, name: str, text: str = "", given: Given = NONE) -> Agent:
    """Its options are the parameters that have defaults: a class's constructor's, or `choose`'s."""
    is_class, choose = isinstance(chooser, type), getattr(chooser, "choose", chooser)
    if not callable(choose) or (not is_class and _cannot_take_two(choose)):
        raise InputError(f"{name} must be called as choose(position, dice)")
    defaults = _defaults(chooser, 0) if is_class else _defaults(choose, 2)
    options = Options(text, defaults).like(defaults)
    options |= {find_name(key, defaults, "agent option"): given[key] for key in given}
    traits = Traits(uses_clock=bool(getattr(chooser, "uses_clock", False)), is_python=True)
    return Agent(name, game, partial(PythonPlayer, name, game, chooser, options), traits)


def _evaluating(game: Game, value: Any, name: str, text: str, given: Given) -> Agent:
    """Its own options go to the function, and the others to the search."""
    own = {}
    for key, default in _defaults(value, 1).items():
        typed, text = take_option(text, fold_name(key))
        if key in given:
            own[key] = given[key]
        elif typed is not None:
            own |= Options(f"{key}={typed}", [key]).like({key: default})
    text = with_options(text, {key: given[key] for key in given if key not in own})
    value = partial(value, **own) if own else value
    agent = searching_agent(game, partial(PythonEvaluator, name, game, value), name, text)
    agent.traits = dataclasses.replace(agent.traits, evaluates_in_python=True)
    return agent


def _defaults(function: Any, skipped: int) -> dict[str, object]:
    return {
        parameter.name: parameter.default
        for parameter in list(parameters_of(function).values())[skipped:]
        if parameter.default is not parameter.empty and parameter.name not in OFFERED
    }


def _takes_a_position_alone(function: Any) -> bool:
    many = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    parameters = parameters_of(function).values()
    is_open = any(one.kind in many or one.name in ("dice", "roll") for one in parameters)
    required = [one for one in parameters if one.default is one.empty]
    return len(required) == 1 and not is_open and name_of(function) != "choose"


def _cannot_take_two(choose: Any) -> bool:
    offered = dict.fromkeys(parameters_of(choose).keys() & OFFERED)
    try:
        inspect.signature(choose).bind(None, None, **offered)
    except TypeError:
        return True
    except ValueError:  # some compiled functions do not say
        pass
    return False
