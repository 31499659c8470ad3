"""How smooth a map is: a variogram of its normal scores, as a sum of Gaussian models."""

from __future__ import annotations

from functools import reduce
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

# Lags and ranges halve this many times from the longest distance, with two lags to each halving.
OCTAVES = 14
FEWEST_PAIRS, AMPLE_PAIRS = 10, 200
# This keeps a lag with almost no variance from taking all the weight.
LEAST_VARIANCE = 0.02
SHARES = np.linspace(0.001, 0.999, 999)
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(share) for share in SHARES])


class Variogram(NamedTuple):
    """The variance of single cells, and that of a smooth field at each of several ranges."""

    nugget: float
    ranges: np.ndarray
    variances: np.ndarray


NOISE = Variogram(1.0, np.empty(0), np.empty(0))


def share_below(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return the share of `among` under each value, with half credit for ties."""
    among = np.sort(among)
    ranks = np.searchsorted(among, values) + np.searchsorted(among, values, side="right")
    return ranks / (2 * among.size)


def normal_scores(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Replace values by the normal quantiles of their ranks, which no rescaling changes."""
    return np.interp(share_below(values, among), SHARES, NORMAL_QUANTILES)


def fit_variogram(positions: np.ndarray, scores: np.ndarray) -> Variogram:
    """Fit by weighted least squares. With too few pairs or no variation, the map is noise."""
    centred, scores = (positions - positions.mean(axis=0)).astype("f4"), scores.astype("f4")
    squared = reduce(np.add, ((axis[:, None] - axis) ** 2 for axis in centred.T.copy()))
    pairs = np.triu(squared > 0)
    if not pairs.any():
        return NOISE
    squared, halves = squared[pairs], (scores[:, None] - scores)[pairs] ** 2 / 2
    ring = np.minimum(np.log2(squared.max() / squared), 2 * OCTAVES).astype(np.intp)
    count = np.bincount(ring)
    known = count >= FEWEST_PAIRS
    lag, semivariance = (
        np.bincount(ring, each)[known] / count[known] for each in (np.sqrt(squared), halves)
    )
    if not semivariance.any():
        return NOISE
    ranges = np.sqrt(float(squared.max())) / 2.0 ** np.arange(1, OCTAVES + 1)
    ranges = ranges[ranges > lag.min() / 3]
    model = np.column_stack([np.ones(lag.size), 1 - np.exp(-((lag[:, None] / ranges) ** 2) / 2)])
    weight = np.sqrt(np.minimum(count[known], AMPLE_PAIRS)) / (semivariance + LEAST_VARIANCE)
    fitted = _non_negative_fit(model * weight[:, None], semivariance * weight)
    used = fitted[1:] > 0
    return Variogram(float(fitted[0]), ranges[used], fitted[1:][used]) if fitted.any() else NOISE


def _non_negative_fit(model: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Solve least squares with no negative term, by Lawson and Hanson's active set."""
    terms = model.shape[1]
    active, solution = np.zeros(terms, bool), np.zeros(terms)
    for _attempt in range(3 * terms):
        gain = np.where(active, -np.inf, model.T @ (target - model @ solution))
        if gain.max() < 1e-9:
            break
        active[gain.argmax()] = True
        while active.any():
            trial = np.zeros(terms)
            trial[active] = np.linalg.lstsq(model[:, active], target, rcond=None)[0]
            negative = active & (trial <= 0)
            if not negative.any():
                solution = trial
                break
            reach = solution[negative] / (solution[negative] - trial[negative] + 1e-300)
            solution = solution + (trial - solution) * reach.min()
            active[np.flatnonzero(negative)[reach.argmin()]] = False
    return solution
