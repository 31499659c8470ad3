"""Intervals on the TSS profile, on t* and on the AUC.

A bootstrap's own percentiles miss too often in small samples: they shrink to nothing where a class
is classified perfectly, and never reach past the lowest presence. So each interval is widened to
take in one from Wilson's score method. docs/calibration.md shows what that gains.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..metrics.counts import Counts, start_of_step
from ..metrics.proportions import Z_95, tss_margins
from .bootstrap import Sample

TAILS = (0.025, 0.975)
# The band's percentiles come from this many resamples at most, which bounds their memory.
MOST_PROFILES = 2000
# A threshold rivals t* if its TSS is within this many standard errors of the maximum.
RIVAL_Z = 1.0
# DeLong's variance outweighs the model's once the sites make about this many ranking errors.
ERRORS_FOR_DELONG = 3
AUC_STEPS = np.linspace(0, 1, 100_001)


@dataclass(frozen=True, eq=False)
class Band:
    """A 95% interval for the TSS at each of `thresholds`, one at a time."""

    thresholds: np.ndarray
    low: np.ndarray
    high: np.ndarray


class ProfileSpread:
    """How resampled profiles vary around the observed one.

    `effect` is how many sites count as one. If it is None, the resamples must show it.
    """

    def __init__(self, sample: Sample, observed: Counts, effect: float | None) -> None:
        self._observed, self._effect = observed, effect
        self._scores, self._drawn_classes = sample.counts.thresholds, len(sample.classes)
        self._profiles = np.empty((observed.thresholds.size, MOST_PROFILES), np.float32)
        self._squares, self._resamples = np.zeros(2), 0

    def add(self, drawn: Counts) -> None:
        """Take in a batch of resamples."""
        if self._resamples >= MOST_PROFILES:
            return
        room = self._profiles.T[self._resamples : self._resamples + len(drawn.tss)]
        room[...] = drawn.tss[: len(room)]
        self._resamples += len(drawn.tss)
        if self._effect is None:
            self._squares += [
                np.sum((drawn.sensitivity - self._observed.sensitivity) ** 2),
                np.sum((drawn.specificity - self._observed.specificity) ** 2),
            ]

    @property
    def effect(self) -> float:
        """How many sites count as one, over both classes."""
        if self._effect is not None:
            return self._effect
        due = self._if_independent()[: self._drawn_classes].sum()
        return max(1.0, float(self._squares.sum() / due)) if due else 1.0

    def band(self) -> Band:
        """Return the 95% interval on TSS at each threshold."""
        observed = self._observed
        profiles = self._profiles[:, : self._resamples]
        profiles.sort()
        low, high = profiles[:, np.rint(np.multiply(TAILS, profiles.shape[1] - 1)).astype(int)].T
        below, above = self._margins(observed.tp, observed.fp, Z_95)
        tss = observed.tss
        return Band(
            observed.thresholds, np.minimum(low, tss - below), np.maximum(high, tss + above)
        )

    def t_star_interval(self, t_stars: np.ndarray) -> tuple[float, float]:
        """Return the 95% interval on t*, given its value in each resample."""
        observed = self._observed
        best = observed.best
        # Two thresholds differ only on the sites that score between them.
        between = np.abs(observed.tp - observed.tp[best]), np.abs(observed.fp - observed.fp[best])
        below, above = self._margins(*between, RIVAL_Z)
        margin = np.where(np.arange(below.size) < best, above, below)
        rivals = observed.thresholds[observed.tss[best] - observed.tss <= margin + 1e-12]
        low, high = np.quantile(t_stars, TAILS).astype(t_stars.dtype)
        low = min(low, rivals[0])
        # TSS is flat down to the next score, so the sites cannot rule that stretch out.
        if row := np.searchsorted(self._scores, low):
            low = start_of_step(self._scores[row - 1], low)
        return float(low), float(max(high, rivals[-1]))

    def _if_independent(self) -> np.ndarray:
        """Return the sums of squares that independent sites would give each class."""
        observed = self._observed
        sizes = np.array([observed.n_presences, observed.n_absences])
        rates = np.array([observed.sensitivity, observed.specificity])
        return np.sum(rates * (1 - rates), axis=1) / sizes * self._resamples

    def _margins(self, tp: np.ndarray, fp: np.ndarray, z: float) -> tuple[np.ndarray, np.ndarray]:
        """Clustered sites count as the fewer independent ones that would vary as much."""
        if self._effect is None:
            due = self._if_independent()
            effects = np.maximum(1, self._squares / np.where(due > 0, due, np.inf))
        else:
            effects = np.array([self._effect, self._effect if self._drawn_classes > 1 else 1])
        presences, absences = [self._observed.n_presences, self._observed.n_absences] / effects
        return tss_margins(tp / effects[0], presences, fp / effects[1], absences, z)


def auc_interval(sample: Sample, effect: float) -> tuple[float, float]:
    """Return Newcombe's score interval, with its variance pulled towards DeLong's as errors accrue.

    DeLong's variance alone vanishes for a map that happens to make no error on a few sites.
    """
    counts, auc = sample.counts, float(sample.counts.auc)
    presences = max(counts.n_presences / effect, 1)
    absences = max(counts.n_absences / (effect if len(sample.classes) > 1 else 1), 1)

    def modelled(area: np.ndarray) -> np.ndarray:
        ties = ((presences + absences) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return area * (1 - area) * (1 + ties) / (presences * absences)

    delong = np.sum(counts.placement_variances() / [presences, absences])
    inner = np.clip(auc, 1e-4, 1 - 1e-4)
    errors = 2 * min(presences, absences) * min(inner, 1 - inner)
    ratio = (errors * delong / modelled(inner) + ERRORS_FOR_DELONG) / (errors + ERRORS_FOR_DELONG)
    held = np.append(
        AUC_STEPS[(auc - AUC_STEPS) ** 2 <= Z_95**2 * ratio * modelled(AUC_STEPS)], auc
    )
    return float(held.min()), float(held.max())
