"""Explicit LLVM vectors, which compile for any CPU.

A *cell* is an empty array whose record type tells a kernel, at compile time, which arithmetic to
use, on which numbers, and over how many lanes. A one-lane cell works on plain scalars.
Arrays of cells are flat arrays of numbers, indexed in whole cells and never bounds-checked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from tedlearn.kernels.compiling import INLINED, intrinsic

Cell = Any
Value = Any  # one number a lane


class _Vector(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype} x {count})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _layout(cell: Any) -> tuple[Any, int]:
    ((_, field),) = cell.dtype.members
    return field.dtype, field.shape[0]


def _value_type(cell: Any) -> Any:
    dtype, count = _layout(cell)
    return dtype if count == 1 else _Vector(dtype, count)


def _is_float(value: Any) -> bool:
    return isinstance(getattr(value, "dtype", value), types.Float)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, of: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, context.get_value_type(of).as_pointer()), [index])


@intrinsic
def lane_count(typing: Any, cell: Any) -> Any:
    """The number of lanes, as a constant."""
    return types.intp(cell), lambda context, *_: context.get_constant(types.intp, _layout(cell)[1])


@intrinsic
def load(typing: Any, cell: Any, array: Any, index: Any) -> Any:
    """Read the cell at `index`."""
    value = _value_type(cell)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _address(context, builder, array, arguments[1], arguments[2], value), align=1
        )

    return (value(cell, array, types.intp), generate) if array.dtype == _layout(cell)[0] else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Write the cell at `index`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments[0], arguments[1], value)
        builder.store(arguments[2], address, align=1)

    fits = array.dtype == getattr(value, "dtype", value)
    return (types.void(array, types.intp, value), generate) if fits else None


@intrinsic
def int32_at(typing: Any, raw: Any, index: Any) -> Any:
    """Read a string of bytes as 32-bit numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _address(context, builder, raw, arguments[0], arguments[1], types.int32), align=1
        )

    return types.int32(raw, types.intp), generate


@intrinsic
def add_saturating(typing: Any, a: Any, b: Any) -> Any:
    """Add vectors of unsigned integers, stopping at the largest that they hold."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, name = arguments[0].type, f"llvm.uadd.sat.v{a.count}i{a.dtype.bitwidth}"
        kind = ir.FunctionType(vector, [vector, vector])
        return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)

    return a(a, a), generate


@intrinsic
def spread(typing: Any, cell: Any, number: Any) -> Any:
    """The same number in every lane."""
    dtype, count = _layout(cell)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if count == 1:
            return arguments[1]
        blank = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(blank, arguments[1], ir.IntType(32)(0))
        return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), count)(None))

    return _value_type(cell)(cell, dtype), generate


@intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    """The larger number in each lane. Neither may be NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compare = builder.fcmp_ordered if _is_float(a) else builder.icmp_unsigned
        return builder.select(compare(">", *arguments), *arguments)

    return a(a, a), generate


@intrinsic
def rarely(typing: Any, condition: Any) -> Any:
    """The condition, marked as unlikely so that it stays a branch, off the chain of maxima."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit] * 2)
        )
        return builder.call(expect, [arguments[0], bit(0)])

    return types.boolean(types.boolean), generate


def _define_operator(python_operator: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        name = f"f{instruction}" if _is_float(a) else instruction
        return a(a, a), lambda context, builder, _, arguments: getattr(builder, name)(*arguments)

    @overload(python_operator, jit_options=INLINED)
    def on_vectors(a, b):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
        return (lambda a, b: apply(a, b)) if isinstance(a, _Vector) and a == b else None


_define_operator(operator.add, "add")
_define_operator(operator.sub, "sub")
_define_operator(operator.mul, "mul")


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
