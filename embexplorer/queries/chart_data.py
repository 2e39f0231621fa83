"""The data of a chart of values by group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class IntervalSeries(NamedTuple):
    """One value for each group, with the limits of its interval. NaN omits a point or its interval."""

    name: str
    values: np.ndarray
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    tooltips: Sequence[str] = ()  # one for each group, or none


class ChartData(NamedTuple):
    """Series over the same groups. `positions` are their ascending coordinates, or None if unordered."""

    group_names: Sequence[str]
    series: Sequence[IntervalSeries]
    positions: Sequence[float] | np.ndarray | None
    value_title: str
    group_title: str = ""
