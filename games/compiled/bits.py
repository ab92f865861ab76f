"""Bit masks and raw bytes, one machine instruction at a time. A mask is a 64-bit integer."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from games.compiled.arrays import Board, Constants, Ints, Vector
from games.compiled.kernels import helper, primitive

WORD_BYTES = 8
BLOCK_BYTES, WEIGHED_BYTES = 64, 32
WORD = ir.IntType(64)
HALF_WORD = ir.IntType(32)
BLOCK = ir.VectorType(ir.IntType(8), BLOCK_BYTES)
ZERO_IS_DEFINED = ir.IntType(1)(0)
# For reading, into the nearest cache, as data.
TO_READ_SOON = HALF_WORD(0), HALF_WORD(3), HALF_WORD(1)


@primitive(lambda context, builder, signature, mask: builder.ctpop(mask[0]))
def count_bits(mask: int) -> int:
    return (int(mask) % 2**64).bit_count()


@primitive(lambda context, builder, signature, mask: builder.cttz(mask[0], ZERO_IS_DEFINED))
def lowest_bit(mask: int) -> int:
    """The position of the lowest set bit, or 64 if there is none."""
    return (int(mask) & -int(mask)).bit_length() - 1 if mask else 64


def _highest_bit(context: Any, builder: Any, signature: Any, mask: Any) -> Any:
    return builder.sub(WORD(63), builder.ctlz(mask[0], ZERO_IS_DEFINED))


@primitive(_highest_bit)
def highest_bit(mask: int) -> int:
    """The position of the highest set bit, or -1 if there is none."""
    return (int(mask) % 2**64).bit_length() - 1


def _reverse_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    mask, width = arguments
    return builder.lshr(builder.bitreverse(mask), builder.sub(WORD(64), width))


@primitive(_reverse_bits)
def reverse_bits(mask: int, width: int) -> int:
    """The lowest `width` bits in the opposite order: the same squares, from across the board."""
    return int(f"{int(mask) % 2**width:0{width}b}"[::-1], 2)


def pointer_into(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """For primitives that begin (array, index): a pointer to a `kind` that starts at that index."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), kind.as_pointer())


def _read_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(pointer_into(context, builder, signature, arguments, WORD), align=1)


@primitive(_read_word)
def read_word(board: Board, start: int) -> int:
    """Eight bytes of a board as one number."""
    return int(board[start : start + WORD_BYTES].view(np.int64)[0])


def _write_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], pointer_into(context, builder, signature, arguments, WORD), align=1)
    return context.get_dummy_value()


@primitive(_write_word)
def write_word(board: Board, start: int, word: int) -> None:
    board[start : start + WORD_BYTES].view(np.uint64)[0] = int(word) % 2**64


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer = pointer_into(context, builder, signature, arguments, ir.IntType(8))
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, *(part.type for part in TO_READ_SOON)])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [pointer, *TO_READ_SOON])
    return context.get_dummy_value()


@primitive(_prefetch)
def prefetch(words: Ints, index: int) -> None:
    """Ask the processor to bring a word into its cache, without waiting for it."""


def splat(builder: Any, value: Any, kind: Any) -> Any:
    """An LLVM vector with `value` in every place."""
    first = builder.insert_element(kind(None), value, HALF_WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(HALF_WORD, kind.count)(None))


def _bytes_above(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    block = builder.load(pointer_into(context, builder, signature, arguments, BLOCK), align=1)
    limit = splat(builder, builder.trunc(arguments[2], BLOCK.element), BLOCK)
    return builder.bitcast(builder.icmp_signed(">", block, limit), WORD)


@primitive(_bytes_above)
def bytes_above(board: Board, start: int, limit: int) -> int:
    """A mask with a bit for each of the 64 bytes from `start` on that exceeds `limit`."""
    above = board[start : start + BLOCK_BYTES] > limit
    return int(np.packbits(above, bitorder="little").view(np.int64)[0])


def _weigh_bytes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    narrow, wide = (ir.VectorType(ir.IntType(bits), WEIGHED_BYTES) for bits in (8, 16))
    board, start, table, row = arguments
    weights_signature = signature.return_type(*signature.args[2:])
    pointers = (
        pointer_into(context, builder, signature, (board, start), narrow),
        pointer_into(context, builder, weights_signature, (table, row), narrow),
    )
    products = builder.mul(*(builder.sext(builder.load(at, align=1), wide) for at in pointers))
    add_up = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(wide.element, [wide]), "llvm.vector.reduce.add.v32i16"
    )
    return builder.sext(builder.call(add_up, [products]), WORD)


@primitive(_weigh_bytes)
def weigh_32_bytes(board: Board, start: int, weights: Constants, first_weight: int) -> int:
    """The sum of 32 bytes, each times a weight. It must fit in 16 bits."""
    own_weights = weights[first_weight : first_weight + WEIGHED_BYTES]
    return int(board[start : start + WEIGHED_BYTES] @ own_weights.astype(np.int64))


def _write_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    floats = ir.VectorType(ir.FloatType(), HALF_WORD.width)
    bits = ir.VectorType(ir.IntType(1), HALF_WORD.width)
    values = builder.uitofp(builder.bitcast(builder.trunc(arguments[2], HALF_WORD), bits), floats)
    builder.store(values, pointer_into(context, builder, signature, arguments, floats), align=4)
    return context.get_dummy_value()


@primitive(_write_bits)
def write_32_bits(out: Vector, start: int, mask: int) -> None:
    """Write the low 32 bits of a mask as features: zeros and ones."""
    out[start : start + 32] = (int(mask) % 2**32 >> np.arange(32)) & 1


@helper
def copy_board(source: Board, target: Board) -> None:
    whole_words = len(source) - len(source) % WORD_BYTES
    for start in range(0, whole_words, WORD_BYTES):
        write_word(target, start, read_word(source, start))
    for index in range(whole_words, len(source)):
        target[index] = source[index]
