"""Linear interpolation, for smooth quantities that are costly to compute in every cell."""

from __future__ import annotations

import numpy as np


def nodes(size: int, most: int) -> np.ndarray:
    """Pick up to `most` evenly spaced indexes, from the first to the last of `size`."""
    return np.rint(np.linspace(0, size - 1, min(size, most)))


def bracket(at: np.ndarray, index: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the nodes on either side of each index, and how far it lies towards the second."""
    position = np.interp(index, at, np.arange(at.size))
    before = position.astype(np.intp)
    return before, np.minimum(before + 1, at.size - 1), position - before


def blend(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Interpolate, a share of the way from the first values to the second."""
    return first + (second - first) * share


def spread(table: np.ndarray, at: np.ndarray, index: np.ndarray, axis: int) -> np.ndarray:
    """Interpolate a two-dimensional table along one axis, from the nodes `at` to each `index`."""
    before, after, share = bracket(at, index)
    # In place, since the result can be as large as a window.
    first, result = table.take(before, axis), table.take(after, axis)
    result -= first
    result *= np.expand_dims(share, 1 - axis)
    result += first
    return result
