"""The one rule for thresholds: `value >= threshold`, compared in the map's own precision."""

from __future__ import annotations

import math

import numpy as np

from .feedback import EvaluatorError


def in_precision(threshold: float, dtype: np.dtype) -> np.floating:
    """The threshold as a cell would store it, so that a float32 cell shown as 0.7 passes 0.7."""
    if not math.isfinite(threshold):
        raise EvaluatorError("The threshold must be a number.")
    with np.errstate(over="ignore"):
        return dtype.type(threshold)


def passes(values: np.ndarray, threshold: float) -> np.ndarray:
    """Where `values` are predicted present. NaN never is."""
    return values >= in_precision(threshold, values.dtype)


def count_below(sorted_values: np.ndarray, threshold: float) -> int:
    """How many of `sorted_values` fail: the index of the first that passes."""
    return int(np.searchsorted(sorted_values, in_precision(threshold, sorted_values.dtype)))
