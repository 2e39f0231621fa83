"""Decorators for hot loops. numba is imported, and a kernel compiled, only when it is first called."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which lets them vectorise. NaN and infinity keep their meaning.
_REORDERING_FLAGS = {"reassoc", "contract", "nsz", "arcp"}


class _LazyKernel:
    """Stands for `function` until it is called, and then for `build()`, its numba form."""

    def __init__(
        self, function: Callable[..., Any], build: Callable[[], Any], options: dict[str, Any]
    ) -> None:
        update_wrapper(self, function)
        self._build = build
        self.compiler_options = options

    @cached_property
    def _compiled(self) -> Any:
        return self._build()

    @property
    def _numba_type_(self) -> Any:
        """The type that numba requests when one kernel calls another."""
        from numba.core.registry import cpu_target

        compiled = self._compiled
        cpu_target.typing_context.refresh()  # an intrinsic has only now been registered
        return cpu_target.typing_context.resolve_value_type(compiled)

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)


def _create_kernel(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

    def build_dispatcher() -> Any:
        import numba

        from embexplorer.core.parallel.kernel_cache import enable_cache

        dispatcher = numba.njit(function, **options)
        enable_cache(dispatcher, kernel)
        return dispatcher

    kernel = _LazyKernel(function, build_dispatcher, options)
    return cast(Function, kernel)


def compile_kernel(function: Function) -> Function:
    """Make `function` a kernel: compiled, cached on disk, run without the GIL, in strict floating point."""
    return _create_kernel(function)


def compile_vector_kernel(function: Function) -> Function:
    """Make `function` a kernel whose floating-point sums may be reordered for speed."""
    return _create_kernel(function, fastmath=_REORDERING_FLAGS)


def compile_inline(function: Function) -> Function:
    """Make `function` a step that only kernels can call, and that is inlined into them."""
    return _create_kernel(function, forceinline=True, no_cpython_wrapper=True)


def compile_inner_loop(function: Function) -> Function:
    """Make `function` an inlined vector kernel that allocates no array, so it needs no reference counting."""
    return _create_kernel(function, forceinline=True, fastmath=_REORDERING_FLAGS, _nrt=False)


def define_intrinsic(definition: Callable[..., Any]) -> Any:
    """Make `definition` a numba intrinsic: a processor instruction that kernels can call."""

    def build_intrinsic() -> Any:
        from numba.extending import intrinsic

        return intrinsic(definition)

    return _LazyKernel(definition, build_intrinsic, {})


@define_intrinsic
def prefetch_item(_typing_context: Any, array: Any, _index: Any) -> Any:
    """Start loading array.flat[index] into the processor's cache. An index out of range is harmless."""
    from llvmlite import ir
    from numba import types

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], function_type)
        builder.call(prefetch, [address, int32(0), int32(3), int32(1)])

    return types.void(array, types.intp), generate_code


@define_intrinsic
def count_trailing_zeros(_typing_context: Any, _bits: Any) -> Any:
    """Return the index of the lowest set bit: 0b1100 -> 2."""
    from llvmlite import ir
    from numba import types

    def generate_code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate_code
