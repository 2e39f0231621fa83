"""Kernels that parse and format decimal numbers without the GIL.

Indices are cast to uint64 in hot loops so that numba omits its negative-index wraparound.
"""

import math

import numpy as np

from embexplorer.core.parallel.kernels import compile_inline, compile_kernel

MAX_NUMBER_BYTES = 16  # of one formatted number and its separator
MALFORMED = -1

_POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(80)])
_TAB, _NEWLINE, _RETURN, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n\r +-.0e"
_FLOAT32_MAX = float(np.finfo(np.float32).max)


@compile_kernel
def parse_vector_lines(data: np.ndarray, rows: np.ndarray, word_spans: np.ndarray) -> tuple[int, int, int]:
    """Parse lines of a word and its numbers from `data`, a uint8 array that ends with a newline.

    Fills `rows` (capacity, dimensions) and `word_spans` (capacity, 2). Returns the number of rows filled,
    the number of lines consumed and a status. The status is `dimensions` on success; otherwise it is the
    number of values on the invalid line, or MALFORMED.
    """
    offset = 0
    row_count = 0
    line_count = 0
    while offset < len(data):
        word_start = offset
        while not _is_separator(data[offset]):  # a word may be empty, or non-ASCII white space
            offset += 1
        word_end = offset
        value_count = 0
        while True:
            while data[np.uint64(offset)] != _NEWLINE and _is_separator(data[np.uint64(offset)]):
                offset += 1
            if data[np.uint64(offset)] == _NEWLINE:
                break
            value, offset = parse_number(data, offset)
            if not (_is_separator(data[np.uint64(offset)]) and abs(value) <= _FLOAT32_MAX * (1 + 1e-8)):
                if value_count:
                    return row_count, line_count, MALFORMED
                while not _is_separator(data[offset]):  # GloVe has words with spaces, such as ". . ."
                    offset += 1
                word_end = offset
            else:
                if value_count < rows.shape[1] and row_count < len(rows):
                    rows[np.uint64(row_count), np.uint64(value_count)] = value
                value_count += 1
        if value_count == rows.shape[1]:
            word_spans[row_count, 0] = word_start
            word_spans[row_count, 1] = word_end
            row_count += 1
        elif value_count or word_end > word_start:
            return row_count, line_count, value_count
        offset += 1
        line_count += 1
    return row_count, line_count, rows.shape[1]


@compile_kernel
def format_rows(rows: np.ndarray, separator: int, output: np.ndarray) -> int:
    """Write each float32 row of `rows` as a line of the uint8 array `output`; return the bytes written."""
    offset = 0
    for row in rows:
        for value in row:
            offset = write_number(output, offset, value)
            output[offset] = separator
            offset += 1
        output[offset - 1] = _NEWLINE
    return offset


@compile_inline
def _is_separator(byte: int) -> bool:
    return byte <= _SPACE and (byte == _SPACE or _TAB <= byte <= _RETURN)


@compile_inline
def _read_digit(data: np.ndarray, offset: int) -> int:
    """Return the value of the digit at `offset`, or a negative number if the byte is not a digit."""
    digit = data[np.uint64(offset)] - _ZERO
    return digit if digit <= 9 else -1


@compile_inline
def parse_number(data: np.ndarray, offset: int) -> tuple[float, int]:
    """Parse the decimal number at `offset` of `data`. Return its value (NaN if invalid) and end offset."""
    # The sign is handled without branches, since it is unpredictable in a vector file.
    is_negative = data[np.uint64(offset)] == _MINUS
    offset += is_negative | (data[np.uint64(offset)] == _PLUS)
    significand = 0
    power = 0
    has_digits = False
    while _read_digit(data, offset) >= 0:
        if significand < 10**17:
            significand = 10 * significand + _read_digit(data, offset)
        else:
            power += 1
        offset += 1
        has_digits = True
    if data[np.uint64(offset)] == _POINT:
        offset += 1
        while _read_digit(data, offset) >= 0:
            if significand < 10**17:
                significand = 10 * significand + _read_digit(data, offset)
                power -= 1
            offset += 1
            has_digits = True
    if has_digits and data[np.uint64(offset)] | 0x20 == _E:  # 0x20 converts "E" to "e"
        offset += 1
        exponent_sign = -1 if data[offset] == _MINUS else 1
        if exponent_sign < 0 or data[offset] == _PLUS:
            offset += 1
        exponent = 0
        has_digits = False
        while _read_digit(data, offset) >= 0:
            exponent = min(10 * exponent + _read_digit(data, offset), 10**6)
            offset += 1
            has_digits = True
        power += exponent_sign * exponent
    value = _scale_by_power(float(significand), power) * (1 - 2 * is_negative) if has_digits else math.nan
    return value, offset


@compile_inline
def _scale_by_power(value: float, power: int) -> float:
    """Return value * 10**power."""
    scale = _POWERS_OF_TEN[min(abs(power), len(_POWERS_OF_TEN) - 1)]
    return value / scale if power < 0 else value * scale


@compile_inline
def write_number(output: np.ndarray, offset: int, value: np.float32) -> int:
    """Write `value` at `offset` of `output`, with enough digits to round-trip; return the end offset."""
    # Branch-free sign: the minus is always written, and overwritten unless the value is negative.
    output[offset] = _MINUS
    offset += int(value < 0)
    magnitude = abs(float(value))
    if magnitude == 0:
        return _write_digits(output, offset, 0, 0)
    exponent = math.floor(math.log10(np.float64(magnitude)))
    for decimal_count in range(5 - exponent, 9 - exponent):  # nine significant digits always round-trip
        significand = int(_scale_by_power(np.float64(magnitude), decimal_count) + 0.5)
        if np.float32(_scale_by_power(float(significand), -decimal_count)) == abs(value):
            break
    while significand % 10 == 0 and decimal_count > 0:
        significand //= 10
        decimal_count -= 1
    if 0 <= decimal_count <= 12:
        return _write_digits(output, offset, significand, decimal_count)
    offset = _write_digits(output, offset, significand, 0)
    output[offset] = _E
    output[offset + 1] = _MINUS if decimal_count > 0 else _PLUS
    return _write_digits(output, offset + 2, abs(decimal_count), 0)


@compile_inline
def _write_digits(output: np.ndarray, offset: int, significand: int, decimal_count: int) -> int:
    """Write `significand` with `decimal_count` decimals (1234 and 2 give 12.34); return the end offset."""
    digit_count = decimal_count + 1
    while significand >= _POWERS_OF_TEN[digit_count]:
        digit_count += 1
    end = offset + digit_count
    if decimal_count > 0:
        end += 1
    for index in range(end - 1, offset - 1, -1):
        if decimal_count and index == end - 1 - decimal_count:
            output[index] = _POINT
        else:
            output[index] = _ZERO + significand % 10
            significand //= 10
    return end
