"""Walker's alias method, which samples from a discrete distribution in constant time."""

import numpy as np

from embexplorer.core.parallel.kernels import compile_kernel


def build_alias_table(probabilities: np.ndarray) -> np.ndarray:
    """Return the (n, 2) uint32 alias table of the n `probabilities`.

    To sample, draw a uniform index i. The outcome is i with probability table[i, 0] / 2³², else table[i, 1].
    """
    masses = probabilities * len(probabilities)
    aliases = np.arange(len(probabilities))
    _assign_aliases(masses, np.argsort(masses, kind="stable"), aliases)
    return np.column_stack([masses.clip(0, 1) * (2**32 - 1), aliases]).astype(np.uint32)


@compile_kernel
def _assign_aliases(masses: np.ndarray, ascending_order: np.ndarray, aliases: np.ndarray) -> None:
    """Complete each bucket whose mass is below 1 from the largest, updating `masses` and `aliases`.

    When the donor's own mass drops below 1, it is the next bucket to be completed.
    """
    low = 0
    high = len(ascending_order) - 1
    while low < high:
        if masses[ascending_order[high]] < 1:
            recipient = ascending_order[high]
            high -= 1
        else:
            recipient = ascending_order[low]
            low += 1
        donor = ascending_order[high]
        aliases[recipient] = donor
        masses[donor] -= 1 - masses[recipient]
