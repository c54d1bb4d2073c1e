"""Passing a named tuple of arrays to kernels as one pointer.

Numba would copy every field of every array into each call, which makes compiling slow and each
call slower. A pinned tuple is a table of addresses and lengths instead. Kernels read its fields
as usual, except that its flat arrays take no negative indices.
"""

import ctypes
import functools
import operator
import struct
import zlib
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

_WORD = ir.IntType(64)
_SCALARS = {bool: types.boolean, int: types.int64, float: types.float64}


class Pinned:
    """A named tuple of arrays, numbers and named tuples, ready for any number of kernel calls."""

    def __init__(self, value: Any) -> None:
        words: list[int] = []
        self.value = value  # keeps the arrays alive
        self._numba_type_ = _numba_type(_describe(value, words))
        self.table = np.array(words, np.int64)
        self.address = _address_of(self.table)


def _address_of(array: Any) -> int:
    if array.size and array.flags.carray:  # three times as quick as NumPy's own way
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    assert array.ndim > 1 or array.flags.contiguous
    return array.ctypes.data


def _describe(value: Any, words: list[int]) -> Any:
    """Append a value's words to the table, and return what determines its type."""
    if isinstance(value, np.ndarray):
        words.append(_address_of(value))
        words += value.shape + value.strides
        return value.dtype, value.ndim
    if isinstance(value, tuple):
        return type(value), tuple([_describe(field, words) for field in value])
    words += struct.unpack("q", struct.pack("d", value)) if isinstance(value, float) else [value]
    return type(value), None


@functools.cache
def _numba_type(description: Any) -> Any:
    kind, detail = description
    if isinstance(kind, np.dtype):
        dtype = from_dtype(kind)
        return _Span(dtype) if detail == 1 else types.Array(dtype, detail, "A")
    if detail is None:
        return _SCALARS[kind]
    return _Reference(tuple(zip(kind._fields, map(_numba_type, detail), strict=True)))


class _Span(types.Array):
    """A flat array that takes no negative indices, whose handling would fill the inner loops."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype, 1, "C", name=f"Span({dtype})")

    def copy(self, **changes: Any) -> Any:
        changed = super().copy(**changes)
        return _Span(changed.dtype) if (changed.ndim, changed.layout) == (1, "C") else changed

    @property
    def key(self) -> str:
        return str(self.name)


register_model(_Span)(models.ArrayModel)


def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


@lower_builtin(operator.getitem, _Span, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _item(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.return_type, address)


@lower_builtin(operator.setitem, _Span, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    span, _, given = signature.args
    value = context.cast(builder, arguments[2], given, span.dtype)
    context.pack_value(builder, span.dtype, value, _item(context, builder, signature, arguments))
    return context.get_dummy_value()


class _Reference(types.Type):
    def __init__(self, members: tuple[tuple[str, Any], ...]) -> None:
        self.members, self.offsets, self.words = dict(members), {}, 0
        for name, member in members:
            self.offsets[name] = self.words
            self.words += getattr(member, "words", 1 + 2 * getattr(member, "ndim", 0))
        super().__init__(f"Pinned{zlib.crc32(repr(members).encode()):08x}")


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, _WORD.as_pointer())


@unbox(_Reference)
def _unbox(reference: _Reference, pinned: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(pinned, "address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        return reference.members.get(name)


@lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, reference: _Reference, table: Any, name: str) -> Any:
    member, start = reference.members[name], builder.gep(table, [_WORD(reference.offsets[name])])

    def word(index: int) -> Any:
        loaded = builder.load(builder.gep(start, [_WORD(index)]))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))  # so loops hoist it
        return loaded

    if isinstance(member, _Reference):
        return start
    if member == types.float64:
        return builder.bitcast(word(0), ir.DoubleType())
    if not isinstance(member, types.Array):
        return context.cast(builder, word(0), types.int64, member)
    array = context.make_array(member)(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(word(0), array.data.type),
        shape=[word(1 + axis) for axis in range(member.ndim)],
        strides=[word(1 + member.ndim + axis) for axis in range(member.ndim)],
        itemsize=context.get_abi_sizeof(context.get_data_type(member.dtype)),
        meminfo=None,
    )
    return array._getvalue()
