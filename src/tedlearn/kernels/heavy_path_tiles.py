"""Transposing a tile: as many cells in a row as a cell has lanes."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tedlearn.kernels.lanes import _address, _layout, _value_type


@intrinsic
def transpose(typing: Any, cell: Any, old: Any, old_index: Any, new: Any, new_index: Any) -> Any:
    """Copy the tile at `old_index` to `new_index`, exchanging its cells with its lanes."""
    vector, (dtype, count) = _value_type(cell), _layout(cell)
    half, lane_numbers = count // 2, ir.VectorType(ir.IntType(32), count)
    riffles = [
        lane_numbers([first + lane // 2 + lane % 2 * count for lane in range(count)])
        for first in (0, half)
    ]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def addresses(array_type: Any, array: Any, index: Any) -> list[Any]:
            first = _address(context, builder, array_type, array, index, vector)
            return [builder.gep(first, [index.type(offset)]) for offset in range(count)]

        tile = [builder.load(address, align=1) for address in addresses(old, *arguments[1:3])]
        for _ in range(half.bit_length()):  # A riffle rotates each number's index by one bit.
            halves = zip(tile[:half], tile[half:], strict=True)
            tile = [builder.shuffle_vector(a, b, riffle) for a, b in halves for riffle in riffles]
        for value, address in zip(tile, addresses(new, *arguments[3:]), strict=True):
            builder.store(value, address, align=1)

    fits = old.dtype == new.dtype == dtype
    return (types.void(cell, old, types.intp, new, types.intp), generate) if fits else None
