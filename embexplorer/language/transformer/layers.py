"""The element-wise layers of the transformer, each fused into one pass over its rows.

The prefix d_ denotes the derivative of the loss with respect to that array. Arrays are float32.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from embexplorer.core.parallel.kernels import compile_inner_loop, compile_vector_kernel, define_intrinsic
from embexplorer.language.transformer.products import multiply_matrices

NORM_EPSILON = 1e-5
_GELU_SCALE = 2 * math.sqrt(2 / math.pi)
_GELU_CUBIC = 0.044715


class Linear(NamedTuple):
    """The affine map x `weights` + `biases`."""

    weights: np.ndarray  # (inputs, outputs)
    biases: np.ndarray  # (outputs,)

    def apply_forward(self, inputs: np.ndarray) -> np.ndarray:
        """Map `inputs`, shape (rows, inputs)."""
        outputs = multiply_matrices(inputs, self.weights)
        outputs += self.biases
        return outputs

    def apply_backward(self, inputs: np.ndarray, d_outputs: np.ndarray) -> tuple[np.ndarray, "Linear"]:
        """Return d_inputs and the gradient of the parameters."""
        d_biases = np.ones(len(d_outputs), np.float32) @ d_outputs  # several times faster than a sum
        return d_outputs @ self.weights.T, Linear(inputs.T @ d_outputs, d_biases)


class LayerNorm(NamedTuple):
    """Standardises each row to mean 0 and variance 1, then multiplies by `gains` and adds `biases`."""

    gains: np.ndarray
    biases: np.ndarray

    def apply_forward(self, inputs: np.ndarray) -> np.ndarray:
        """Normalise `inputs`, shape (rows, width)."""
        outputs = np.empty_like(inputs)
        _normalise_rows(inputs, self.gains, self.biases, outputs)
        return outputs

    def apply_backward(self, inputs: np.ndarray, d_outputs: np.ndarray, d_inputs: np.ndarray) -> "LayerNorm":
        """Add to `d_inputs`, and return the gradient of the parameters."""
        gradient = LayerNorm(np.zeros_like(self.gains), np.zeros_like(self.biases))
        _backpropagate_norm(inputs, self.gains, d_outputs, d_inputs, *gradient)
        return gradient


@compile_vector_kernel
def apply_gelu(values: np.ndarray, slopes: np.ndarray) -> None:
    """Replace `values`, a flat array, with GELU(values), and write the function's derivative to `slopes`.

    GPT-2's approximation is ½ x (1 + tanh(√(2/π) (x + 0.044715 x³))), which is x times a logistic function.
    """
    one = np.float32(1)
    for i in range(len(values)):
        x = values[i]
        cubic_term = np.float32(_GELU_CUBIC) * x * x
        gate = one / (one + _compute_exp(-np.float32(_GELU_SCALE) * x * (one + cubic_term)))
        values[i] = x * gate
        slopes[i] = gate + x * gate * (one - gate) * np.float32(_GELU_SCALE) * (
            one + np.float32(3) * cubic_term
        )


@compile_vector_kernel
def apply_causal_softmax(scores: np.ndarray, scale: np.float32) -> None:
    """Replace `scores`, shape (heads, queries, keys), with the softmax of `scale` times each row.

    The queries are the last positions of the keys, and a key after its query gets weight 0.
    """
    query_count, key_count = scores.shape[1:]
    for head in range(len(scores)):
        for query in range(query_count):
            row = scores[head, query]
            visible_count = key_count - query_count + query + 1
            highest = row[0]
            for key in range(visible_count):
                highest = row[key] if row[key] > highest else highest
            total = np.float32(0)
            for key in range(key_count):  # the whole row, since a fixed length vectorises better
                weight = _compute_exp(scale * (row[key] - highest))
                row[key] = weight if key < visible_count else np.float32(0)
                total += row[key]
            inverse_total = np.float32(1) / total
            for key in range(key_count):
                row[key] *= inverse_total


@compile_vector_kernel
def backpropagate_softmax(weights: np.ndarray, d_weights: np.ndarray, scale: np.float32) -> None:
    """Replace `d_weights` with d_scores, given the output `weights` of the softmax; both are (rows, keys)."""
    for row in range(len(weights)):
        mean = np.float32(0)
        for key in range(weights.shape[1]):
            mean += weights[row, key] * d_weights[row, key]
        for key in range(weights.shape[1]):
            d_weights[row, key] = scale * weights[row, key] * (d_weights[row, key] - mean)


@compile_vector_kernel
def _normalise_rows(inputs: np.ndarray, gains: np.ndarray, biases: np.ndarray, outputs: np.ndarray) -> None:
    for row in range(len(inputs)):
        mean, inverse_deviation = _measure_row(inputs, row)
        for i in range(len(gains)):
            outputs[row, i] = (inputs[row, i] - mean) * inverse_deviation * gains[i] + biases[i]


@compile_vector_kernel
def _backpropagate_norm(
    inputs: np.ndarray,
    gains: np.ndarray,
    d_outputs: np.ndarray,
    d_inputs: np.ndarray,
    d_gains: np.ndarray,
    d_biases: np.ndarray,
) -> None:
    width = len(gains)
    for row in range(len(inputs)):
        mean, inverse_deviation = _measure_row(inputs, row)
        d_mean = np.float32(0)
        d_deviation = np.float32(0)
        for i in range(width):
            standardised = (inputs[row, i] - mean) * inverse_deviation
            d_gains[i] += d_outputs[row, i] * standardised
            d_biases[i] += d_outputs[row, i]
            d_mean += d_outputs[row, i] * gains[i]
            d_deviation += d_outputs[row, i] * gains[i] * standardised
        d_mean /= np.float32(width)
        d_deviation /= np.float32(width)
        for i in range(width):
            standardised = (inputs[row, i] - mean) * inverse_deviation
            d_inputs[row, i] += inverse_deviation * (
                d_outputs[row, i] * gains[i] - d_mean - standardised * d_deviation
            )


@compile_inner_loop
def _measure_row(values: np.ndarray, row: int) -> tuple[np.float32, np.float32]:
    """Return the mean of values[row], and 1 / its standard deviation."""
    width = values.shape[1]
    mean = np.float32(0)
    for i in range(width):
        mean += values[row, i]
    mean /= np.float32(width)
    variance = np.float32(0)
    for i in range(width):
        variance += (values[row, i] - mean) * (values[row, i] - mean)
    return mean, np.float32(1) / np.sqrt(variance / np.float32(width) + np.float32(NORM_EPSILON))


@compile_inner_loop
def _compute_exp(x: np.float32) -> np.float32:
    """Return e^x to float32 precision for |x| <= 40, and clamp beyond. Unlike math.exp, it vectorises.

    The clamp keeps products of the results from becoming subnormal numbers, which are slow.
    """
    x = np.float32(-40) if x < np.float32(-40) else x
    x = np.float32(40) if x > np.float32(40) else x
    exponent = np.floor(x * np.float32(1 / math.log(2)) + np.float32(0.5))
    remainder = x - exponent * np.float32(math.log(2))  # e^x = 2^exponent e^remainder
    series = np.float32(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * remainder + np.float32(coefficient)
    return series * _compute_power_of_two(exponent)


@define_intrinsic
def _compute_power_of_two(_typing_context: Any, _exponent: Any) -> Any:
    """Return 2^exponent for a whole float32 `exponent`, by writing it into a float's exponent bits."""
    from llvmlite import ir
    from numba import types

    def generate_code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        int32 = ir.IntType(32)
        biased_exponent = builder.add(builder.fptosi(arguments[0], int32), int32(127))
        return builder.bitcast(builder.shl(biased_exponent, int32(23)), ir.FloatType())

    return types.float32(types.float32), generate_code
