import time
from collections.abc import Callable

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.compiled import Compiled, bits, kernel
from games.compiled.arrays import Board, Ints, Vector
from games.compiled.clock import nanoseconds
from games.randomness import Random, hash_board


class Shape(Compiled):
    measured: int

    @kernel
    def area(self) -> float:
        raise NotImplementedError


class Square(Shape):
    side: float

    def __init__(self, side):
        self.side = side

    @kernel
    def area(self) -> float:
        return self.side**2


class Group(Shape):
    parts: tuple[Shape, ...]
    count: Callable[[int], int | None]
    sizes: Ints

    @kernel
    def area(self) -> float:
        total = 0.0
        for part in self.parts:
            part.measured += 1
            if self.count(part.measured) is not None:
                total += part.area()
        return total


def odd(number):
    return number % 2 == 1


def every_other_time(times):
    return 1 if odd(times) else None


def group_of(*parts):
    group = Group()
    group.parts, group.count = parts, every_other_time
    return group


def test_a_kernel_calls_the_method_of_the_actual_class_and_python_sees_its_changes():
    small = Square(2)
    group = group_of(Square(3), group_of(small))
    assert [group.area(), group.area()] == [13, 0]
    assert small.measured == 1


def test_an_exception_passes_through_compiled_calls():
    with pytest.raises(NotImplementedError):
        group_of(Shape()).area()


@pytest.mark.parametrize("wrong", [np.zeros(4), np.zeros((2, 2), int), np.zeros(8, int)[::2]])
def test_an_array_of_another_kind_never_reaches_a_kernel(wrong):
    with pytest.raises(TypeError):
        Group().sizes = wrong


def test_an_override_must_keep_the_signature():
    class Odd(Shape):
        @kernel
        def area(self) -> int:
            return 1

    with pytest.raises(TypeError, match="signature"):
        Odd()


@kernel
def use_primitives(mask: int, board: Board, out: Vector) -> tuple[int, int, int, int, int, int]:
    bits.write_32_bits(out, 1, mask)
    bits.write_word(board, 3, mask)
    return (
        bits.count_bits(mask),
        bits.lowest_bit(mask),
        bits.highest_bit(mask),
        bits.reverse_bits(mask, 35),
        bits.read_word(board, 1),
        bits.bytes_above(board, 2, 1),
    )


@given(st.integers(-(2**63), 2**63 - 1), st.binary(min_size=66, max_size=66))
def test_primitives_do_what_their_python_bodies_say(mask, data):
    def run(function):
        board, out = np.frombuffer(data, np.int8).copy(), np.zeros(34, np.float32)
        return function(mask, board, out), board.tolist(), out.tolist()

    assert run(use_primitives) == run(use_primitives.py_func)


@kernel
def read_clock() -> int:
    return nanoseconds()


def test_the_compiled_clock_is_pythons():
    assert time.perf_counter_ns() <= read_clock() <= time.perf_counter_ns()


@kernel
def key_of(board: Board) -> int:
    return hash_board(board)


def test_the_keys_that_stored_tables_rely_on_stay_as_they_are():
    assert key_of(np.arange(-4, 5, dtype=np.int8)) == -6412212312895727805


def test_random_streams_are_uniform_repeatable_and_separate():
    def stream(seed, number):
        random = Random(seed)
        random.restart(number)
        return [random.below(6) for _ in range(6000)]

    assert stream(1, 0) == stream(1, 0)
    assert stream(1, 0) != stream(1, 1) != stream(2, 0)
    assert np.bincount(stream(1, 0)) == pytest.approx([1000] * 6, abs=100)
