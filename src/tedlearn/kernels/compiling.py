"""How kernels are compiled, and cached on disk.

Kernels allocate nothing: Python hands them every array. That lets them run without reference
counting, whose atomic updates would slow each call and make threads contend.
"""

import functools
import re
import types
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import cpu_target

from tedlearn.kernels.arrays import Bags, Job, LabelPrices, Matrix, Packs, Work
from tedlearn.kernels.pinning import Pinned

Function = TypeVar("Function", bound=Callable[..., Any])

_PINNED = Bags, Job, LabelPrices, Matrix, Packs, Work
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


class _Unoptimized(JITCodeLibrary):
    """Code that its caller inlines and optimises, so doing that here too only slows a first run."""

    def _optimize_final_module(self) -> None:
        pass


class _InlinedCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unoptimized(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


INLINED = _OPTIONS | {"forceinline": True, "pipeline_class": _InlinedCompiler}


def helper(function: Function) -> Function:
    """Mark a function that only kernels call."""
    return cast(Function, extending.register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Mark a helper that is too small to be worth a call."""
    return cast(Function, extending.register_jitable(**INLINED)(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a helper by the LLVM instructions that it stands for."""
    return cast(Callable[..., Any], extending.intrinsic(definition))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, always with the same argument types."""
    compiled = _compile(function, "")

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(*map(_pin, arguments))

    return cast(Function, call)


def cell_kernel(function: Function) -> Function:
    """Compile a function once for each kind of cell that it gets as its first argument.

    Each gets a cache entry of its own, because Numba writes entries without a lock.
    """

    @functools.cache
    def compiled(kind: Any) -> Any:
        return _compile(function, f"{kind.names[0]}{kind[0].shape[0]}_")

    @functools.wraps(function)
    def call(cell: Any, *arguments: Any) -> Any:
        return compiled(cell.dtype)(cell, *map(_pin, arguments))

    return cast(Function, call)


def quick_kernel(function: Function) -> Function:
    """Compile a short kernel whose argument types never change, so that they need no checking.

    It holds the GIL, so threads may share its scratch space.
    """
    dispatcher, entry = _compile(function, "", nogil=False), None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return cast(Function, call)


def _pin(argument: Any) -> Any:
    return Pinned(argument) if isinstance(argument, _PINNED) else argument


@functools.cache
def _checksum(module: Path) -> int:
    """Numba's cache misses edits to helpers in other files, so a kernel's name covers them."""
    source = module.read_bytes()
    imported = re.findall(rb"from tedlearn\.kernels\.(\w+) import", source)
    checksums = [_checksum(module.with_stem(name.decode())) for name in imported]
    return zlib.crc32(source + repr(checksums).encode())


def _compile(function: Any, tag: str, *, nogil: bool = True) -> Any:
    copy = types.FunctionType(function.__code__, function.__globals__)
    # Entries are written without a lock, so processors that share a disk must not share one.
    processor = repr(cpu_target.target_context.codegen().magic_tuple()).encode()
    checksum = zlib.crc32(processor, _checksum(Path(function.__code__.co_filename)))
    copy.__qualname__ = f"{function.__name__}_{tag}{checksum:08x}"
    dispatcher = numba.njit(nogil=nogil, no_cfunc_wrapper=True, **_OPTIONS)(copy)
    with suppress(RuntimeError):  # Where no folder is writable, each process compiles anew.
        dispatcher.enable_caching()
    return dispatcher
