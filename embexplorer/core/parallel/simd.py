"""SIMD intrinsics for kernels: vectors of 16 floats that are loaded, added and multiplied as one.

LLVM maps them to whatever the processor has: one AVX-512 register, two of AVX2 or four of NEON. A *tile* is
TILE_SIZE such vectors, one from each of several matrix rows. Operators broadcast a scalar to a vector and a
vector to a tile. Arrays are float32 and C-contiguous, and are addressed by flat offset.

This module imports numba, so import it only when a kernel is about to run.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from embexplorer.core.parallel.kernel_cache import fingerprint_module

MODULE_FINGERPRINT = fingerprint_module(__name__, __spec__.loader)  # part of each calling kernel's cache key

# Their stubs describe the definitions, whose first argument numba supplies and a kernel does not.
intrinsic: Any = extending.intrinsic
overload: Any = extending.overload

LANE_COUNT = 16
TILE_SIZE = 6  # a word and its five usual negatives; the word2vec kernels unroll exactly this many

_FLOAT = ir.FloatType()
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANE_COUNT)


def allocate_aligned(row_count: int, width: int) -> np.ndarray:
    """Allocate float32 zeros, with `width` rounded up to whole vectors and each row on a cache line."""
    width = -(-width // LANE_COUNT) * LANE_COUNT
    memory = np.zeros(row_count * width + LANE_COUNT, np.float32)
    alignment_offset = -memory.ctypes.data % 64 // 4
    return memory[alignment_offset : alignment_offset + row_count * width].reshape(row_count, width)


class VectorsType(types.Type):
    """The numba type of `count` vectors: 1 for a vector, TILE_SIZE for a tile."""

    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"VectorsType({count})")


@register_model(VectorsType)
class _VectorsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, value_type: VectorsType) -> None:
        super().__init__(manager, value_type, ir.ArrayType(_VECTOR, value_type.count))


class _CodeGenerator:
    """Emits the LLVM instructions of one call to an intrinsic."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context = context
        self.builder = builder
        self.argument_types = signature.args
        self.values = values

    def get_vectors(self, argument: int, count: int = 1) -> list[Any]:
        """Return the argument at index `argument` as `count` vectors, broadcast if necessary."""
        value_type = self.argument_types[argument]
        value = self.values[argument]
        if isinstance(value_type, VectorsType):
            return [self.builder.extract_value(value, i % value_type.count) for i in range(count)]
        return [
            self.broadcast_scalar(self.context.cast(self.builder, value, value_type, types.float32))
        ] * count

    def broadcast_scalar(self, number: Any) -> Any:
        first = self.builder.insert_element(_VECTOR(ir.Undefined), number, _INT(0))
        return self.shuffle_lanes(first, first, [0] * LANE_COUNT)

    def shuffle_lanes(self, a: Any, b: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(_INT, len(order))(order))

    def get_address(self, argument: int, *offsets: Any) -> Any:
        """Return the address at the sum of `offsets` in the array argument at index `argument`."""
        address = self.context.make_array(self.argument_types[argument])(
            self.context, self.builder, self.values[argument]
        ).data
        for offset in offsets:
            address = self.builder.gep(address, [_INT(offset) if isinstance(offset, int) else offset])
        return address

    def load_vector(self, address: Any) -> Any:
        return self.builder.load(self.builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    def store_vector(self, address: Any, vector: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(address, vector.type.as_pointer()), align=4)

    def call_intrinsic(self, name: str, result: Any, *arguments: Any) -> Any:
        function_type = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(
            self.builder.module, function_type, f"llvm.{name}.v{LANE_COUNT}f32"
        )
        return self.builder.call(function, arguments, fastmath=("reassoc", "nsz"))


def _create_lowering(signature: Any, generate_code: Callable[[_CodeGenerator], Any]) -> Any:
    """Return the (signature, code generator) pair that numba expects from an intrinsic's definition."""

    def lower_call(*state: Any) -> Any:
        code = _CodeGenerator(*state)
        result = generate_code(code)
        return cgutils.pack_array(code.builder, result) if isinstance(result, list) else result

    return signature, lower_call


@intrinsic
def load_vector(_typing_context: Any, array: Any, _offset: Any) -> Any:
    """Load the vector that starts at `offset` in `array`."""
    return _create_lowering(
        VectorsType(1)(array, types.intp),
        lambda code: [code.load_vector(code.get_address(0, code.values[1]))],
    )


@intrinsic
def store_vector(_typing_context: Any, array: Any, _offset: Any, vector: Any) -> Any:
    """Store `vector` at `offset` in `array`."""
    return _create_lowering(
        types.void(array, types.intp, vector),
        lambda code: code.store_vector(code.get_address(0, code.values[1]), *code.get_vectors(2)),
    )


@intrinsic
def create_zero_vector(_typing_context: Any) -> Any:
    """Return a vector of zeros."""
    return _create_lowering(VectorsType(1)(), lambda _: [_VECTOR([0.0] * LANE_COUNT)])


@intrinsic
def sum_lanes(_typing_context: Any, vector: Any) -> Any:
    """Return the sum of the lanes of `vector`."""
    return _create_lowering(
        types.float32(vector),
        lambda code: code.call_intrinsic("vector.reduce.fadd", _FLOAT, _FLOAT(0), *code.get_vectors(0)),
    )


@intrinsic
def create_zero_tile(_typing_context: Any) -> Any:
    """Return a tile of zeros."""
    return _create_lowering(VectorsType(TILE_SIZE)(), lambda _: [_VECTOR([0.0] * LANE_COUNT)] * TILE_SIZE)


def _get_row_addresses(code: _CodeGenerator) -> list[Any]:
    """Return an address for each row, from an intrinsic's first three arguments: array, starts, offset."""
    starts = cgutils.unpack_tuple(code.builder, code.values[1])
    return [code.get_address(0, start, code.values[2]) for start in starts]


@intrinsic
def load_tile(_typing_context: Any, array: Any, starts: Any, _offset: Any) -> Any:
    """Load the vector at `offset` in each row of `array` that begins at one of `starts`, a tuple."""
    return _create_lowering(
        VectorsType(TILE_SIZE)(array, starts, types.intp),
        lambda code: list(map(code.load_vector, _get_row_addresses(code))),
    )


@intrinsic
def add_tile(_typing_context: Any, array: Any, starts: Any, _offset: Any, tile: Any) -> Any:
    """Add `tile` to what `load_tile` would load. A row that occurs twice in `starts` gets both updates."""

    def generate_code(code: _CodeGenerator) -> None:
        for address, change in zip(_get_row_addresses(code), code.get_vectors(3, TILE_SIZE), strict=True):
            code.store_vector(address, code.builder.fadd(code.load_vector(address), change))

    return _create_lowering(types.void(array, starts, types.intp, tile), generate_code)


@intrinsic
def load_factors(_typing_context: Any, array: Any, _offset: Any) -> Any:
    """Load TILE_SIZE consecutive scalars from `offset` in `array`, each broadcast to a vector."""
    return _create_lowering(
        VectorsType(TILE_SIZE)(array, types.intp),
        lambda code: [
            code.broadcast_scalar(code.builder.load(code.get_address(0, code.values[1], i)))
            for i in range(TILE_SIZE)
        ],
    )


@intrinsic
def store_sums(_typing_context: Any, array: Any, _offset: Any, tile: Any) -> Any:
    """Store the sum of each vector of `tile` from `offset` in `array`, padded with zeros to 8 scalars."""

    def generate_code(code: _CodeGenerator) -> None:
        # Halving two vectors at once takes a third of the shuffles of summing each alone.
        vectors = code.get_vectors(2, TILE_SIZE) + [_VECTOR([0.0] * LANE_COUNT)] * (
            LANE_COUNT // 2 - TILE_SIZE
        )
        for group_size in (8, 4, 2, 1):
            low_lanes = [i for i in range(2 * LANE_COUNT) if i // group_size % 2 == 0]
            pairs = zip(vectors[::2], vectors[1::2] or vectors, strict=True)
            vectors = [
                code.builder.fadd(
                    code.shuffle_lanes(a, b, low_lanes),
                    code.shuffle_lanes(a, b, [i + group_size for i in low_lanes]),
                )
                for a, b in pairs
            ]
        code.store_vector(
            code.get_address(0, code.values[1]),
            code.shuffle_lanes(vectors[0], vectors[0], list(range(LANE_COUNT // 2))),
        )

    return _create_lowering(types.void(array, types.intp, tile), generate_code)


@intrinsic
def add_weighted_tile(_typing_context: Any, start: Any, factors: Any, tile: Any) -> Any:
    """Return `start` plus the sum of the vectors of `tile`, each multiplied by its entry in `factors`."""

    def generate_code(code: _CodeGenerator) -> list[Any]:
        (result,) = code.get_vectors(0)
        for factor, vector in zip(
            code.get_vectors(1, TILE_SIZE), code.get_vectors(2, TILE_SIZE), strict=True
        ):
            result = code.call_intrinsic("fmuladd", _VECTOR, factor, vector, result)
        return [result]

    return _create_lowering(VectorsType(1)(start, factors, tile), generate_code)


def _overload_operators(generate_code: Callable[[Any, Any, Any], Any], *operators: Any) -> None:
    """Define `operators` on vectors and tiles as `generate_code(builder, a, b)` on each pair of vectors."""

    @intrinsic
    def apply_lanewise(_typing_context: Any, a: Any, b: Any) -> Any:
        count = max(value_type.count for value_type in (a, b) if isinstance(value_type, VectorsType))
        return _create_lowering(
            VectorsType(count)(a, b),
            lambda code: [
                generate_code(code.builder, *pair)
                for pair in zip(code.get_vectors(0, count), code.get_vectors(1, count), strict=True)
            ],
        )

    def select_implementation(a, b):  # type: ignore[no-untyped-def]  # must match the lambda
        return (
            (lambda a, b: apply_lanewise(a, b))
            if isinstance(a, VectorsType) or isinstance(b, VectorsType)
            else None
        )

    for python_operator in operators:
        overload(python_operator, jit_options={"forceinline": True, "no_cpython_wrapper": True})(
            select_implementation
        )


_FUSION_FLAGS = ("contract",)
_overload_operators(
    lambda builder, a, b: builder.fadd(a, b, flags=_FUSION_FLAGS), operator.add, operator.iadd
)
_overload_operators(
    lambda builder, a, b: builder.fsub(a, b, flags=_FUSION_FLAGS), operator.sub, operator.isub
)
_overload_operators(
    lambda builder, a, b: builder.fmul(a, b, flags=_FUSION_FLAGS), operator.mul, operator.imul
)
_overload_operators(lambda builder, a, b: builder.fdiv(a, b), operator.truediv)
_overload_operators(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a), np.maximum)
_overload_operators(
    lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">", a, b), _VECTOR), operator.gt
)  # 1 or 0
