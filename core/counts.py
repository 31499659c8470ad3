"""The one table of counts under every curve, statistic and threshold rule."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .precision import count_below

Z_95 = 1.959963984540054
DEFAULT_TOLERANCE = 0.05


@dataclass(frozen=True)
class Confusion:
    """The confusion matrix at one threshold. Against background, `fp` and `tn` count background."""

    tp: int
    fp: int
    fn: int
    tn: int
    has_absences: bool = True

    @property
    def sensitivity(self) -> float:
        return self.tp / (self.tp + self.fn)

    @property
    def specificity(self) -> float:
        return self.tn / (self.tn + self.fp)

    @property
    def tss(self) -> float:
        return (self.tp * self.tn - self.fp * self.fn) / ((self.tp + self.fn) * (self.tn + self.fp))

    @property
    def kappa(self) -> float | None:
        """None against background: kappa depends on how many true absences there are."""
        if not self.has_absences:
            return None
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        return 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


@dataclass(frozen=True, eq=False)
class Counts:
    """How many presences and absences have each distinct score. Both classes occur."""

    thresholds: np.ndarray
    """The distinct scores, in rising order."""
    presences: np.ndarray
    absences: np.ndarray

    @classmethod
    def from_scores(cls, presence_scores: np.ndarray, absence_scores: np.ndarray) -> Counts:
        scores = np.concatenate([presence_scores, absence_scores])
        thresholds, index = np.unique(scores, return_inverse=True)
        presences, absences = (
            np.bincount(part, minlength=thresholds.size).astype(np.int64)
            for part in np.split(index, [len(presence_scores)])
        )
        return cls(thresholds, presences, absences)

    @cached_property
    def tp(self) -> np.ndarray:
        """The presences that pass each threshold."""
        return at_or_above(self.presences)

    @cached_property
    def fp(self) -> np.ndarray:
        return at_or_above(self.absences)

    @property
    def n_presences(self) -> int:
        return int(self.tp[0])

    @property
    def n_absences(self) -> int:
        return int(self.fp[0])

    @property
    def sensitivity(self) -> np.ndarray:
        return self.tp / self.n_presences

    @property
    def specificity(self) -> np.ndarray:
        return (self.n_absences - self.fp) / self.n_absences

    @cached_property
    def scaled_tss(self) -> np.ndarray:
        """TSS times both class sizes: whole numbers, in which ties are exact."""
        return self.tp * self.n_absences - self.fp * self.n_presences

    @property
    def tss(self) -> np.ndarray:
        return self.scaled_tss / (self.n_presences * self.n_absences)

    @cached_property
    def best(self) -> int:
        """The row of t*: the lowest of the thresholds with the highest TSS."""
        return int(np.argmax(self.scaled_tss))

    def tied_with_best(self) -> np.ndarray:
        return self.thresholds[self.scaled_tss == self.scaled_tss[self.best]][1:]

    def near_optimal(self, tolerance: float = DEFAULT_TOLERANCE) -> tuple[float, float]:
        """The unbroken run of thresholds around t* whose TSS is within `tolerance` of its own.

        TSS is flat between observed scores, so the run starts just above the score before it.
        """
        allowed = tolerance * self.n_presences * self.n_absences * (1 + 1e-12)
        too_low = np.flatnonzero(self.scaled_tss[self.best] - self.scaled_tss > allowed)
        before, after = too_low[too_low < self.best], too_low[too_low > self.best]
        low = just_above(self.thresholds[before[-1]]) if before.size else self.thresholds[0]
        return float(low), float(self.thresholds[after[0] - 1 if after.size else -1])

    def at(self, threshold: float, has_absences: bool = True) -> Confusion:
        row = count_below(self.thresholds, threshold)
        tp, fp = (int(self.tp[row]), int(self.fp[row])) if row < self.tp.size else (0, 0)
        return Confusion(tp, fp, self.n_presences - tp, self.n_absences - fp, has_absences)

    @cached_property
    def auc(self) -> float:
        """The chance that a presence outscores an absence, with half credit for ties."""
        return float(np.average(self._placements()[0], weights=self.presences))

    def auc_interval(self) -> tuple[float, float] | None:
        """DeLong's 95% interval; None if a class has only one site."""
        if min(self.n_presences, self.n_absences) < 2:
            return None
        variance = sum(
            np.average((placements - self.auc) ** 2, weights=sites) / (sites.sum() - 1)
            for placements, sites in zip(self._placements(), (self.presences, self.absences))
        )
        margin = Z_95 * float(np.sqrt(variance))
        return max(0.0, self.auc - margin), min(1.0, self.auc + margin)

    def _placements(self) -> tuple[np.ndarray, np.ndarray]:
        """At each score, the share of absences that it beats and of presences that beat it."""
        beats = (self.n_absences - self.fp + self.absences / 2) / self.n_absences
        return beats, (self.tp - self.presences / 2) / self.n_presences


def at_or_above(counts: np.ndarray) -> np.ndarray:
    """Running totals from the high end of the last axis."""
    return np.cumsum(counts[..., ::-1], axis=-1)[..., ::-1]


def just_above(score: np.floating) -> np.floating:
    """The lowest threshold that `score` fails."""
    return np.nextafter(score, score.dtype.type(np.inf))
