"""The one table of counts under every curve, statistic and threshold rule."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..feedback import EvaluatorError, Notice
from ..precision import count_below
from ..records.labels import ABSENT, PRESENT
from .confusion import Confusion
from .proportions import Z_95

DEFAULT_TOLERANCE = 0.05


class TooFewSites(EvaluatorError):
    """A class is missing or too small. `cause` says so without the advice, to fit a table."""

    def __init__(self, message: str, cause: Notice) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True, eq=False)
class Counts:
    """The TSS profile: how many presences and absences have each distinct score.

    Both classes occur. A site is predicted present where ``score >= threshold``. In a bootstrap
    the counts have one row per resample, which the array properties allow for.

    Attributes
    ----------
    thresholds : ndarray
        The distinct scores, in rising order.
    presences, absences : ndarray
        How many sites of each class have each of those scores.
    """

    thresholds: np.ndarray
    presences: np.ndarray
    absences: np.ndarray

    @classmethod
    def from_scores(cls, presence_scores: np.ndarray, absence_scores: np.ndarray) -> Counts:
        """Count the scores of two classes, unchecked; `tss_profile` checks its input."""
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
        """The absences that pass each threshold."""
        return at_or_above(self.absences)

    @property
    def all_presences(self) -> np.ndarray:
        """The number of presences, shaped to divide `tp`."""
        return self.tp[..., :1]

    @property
    def all_absences(self) -> np.ndarray:
        """The number of absences, shaped to divide `fp`."""
        return self.fp[..., :1]

    @property
    def n_presences(self) -> int:
        """The number of presences."""
        return int(self.tp[0])

    @property
    def n_absences(self) -> int:
        """The number of absences."""
        return int(self.fp[0])

    @property
    def sensitivity(self) -> np.ndarray:
        """The sensitivity at each threshold."""
        return self.tp / self.all_presences

    @property
    def specificity(self) -> np.ndarray:
        """The specificity at each threshold."""
        return (self.all_absences - self.fp) / self.all_absences

    @cached_property
    def scaled_tss(self) -> np.ndarray:
        """TSS times both class sizes: whole numbers, in which ties are exact."""
        return self.tp * self.all_absences - self.fp * self.all_presences

    @cached_property
    def tss(self) -> np.ndarray:
        """The TSS at each threshold."""
        return self.scaled_tss / (self.all_presences * self.all_absences)

    @cached_property
    def best(self) -> int:
        """The row of t*: the lowest of the thresholds with the highest TSS."""
        return int(np.argmax(self.scaled_tss))

    @property
    def t_star(self) -> float:
        """The lowest of the thresholds with the highest TSS."""
        return float(self.thresholds[self.best])

    @property
    def max_tss(self) -> float:
        """The TSS at t*."""
        return self.at(self.t_star).tss

    def tied_with_best(self) -> np.ndarray:
        """Return the thresholds above t* that reach the same TSS."""
        return self.thresholds[self.scaled_tss == self.scaled_tss[self.best]][1:]

    def is_near_best(self, tolerance: float) -> np.ndarray:
        """Mark the thresholds whose TSS is within `tolerance` of the maximum."""
        allowed = tolerance * self.n_presences * self.n_absences * (1 + 1e-12)
        return self.scaled_tss[self.best] - self.scaled_tss <= allowed

    def near_optimal(self, tolerance: float = DEFAULT_TOLERANCE) -> tuple[float, float]:
        """Return the unbroken run of thresholds around t* with a TSS within `tolerance` of its own.

        TSS is flat between observed scores, so the run starts just above the score before it.
        """
        too_low = np.flatnonzero(~self.is_near_best(tolerance))
        before, after = too_low[too_low < self.best], too_low[too_low > self.best]
        low = self.thresholds[0]
        if before.size:
            low = start_of_step(*self.thresholds[before[-1] : before[-1] + 2])
        return float(low), float(self.thresholds[after[0] - 1 if after.size else -1])

    def at(self, threshold: float, has_absences: bool = True) -> Confusion:
        """Return the confusion matrix at any threshold, observed or not."""
        row = count_below(self.thresholds, threshold)
        tp, fp = (int(self.tp[row]), int(self.fp[row])) if row < self.tp.size else (0, 0)
        return Confusion(tp, fp, self.n_presences - tp, self.n_absences - fp, has_absences)

    def tss_at(self, thresholds: np.ndarray) -> np.ndarray:
        """Return the TSS at thresholds that are already in the map's precision."""
        return np.append(self.tss, 0)[np.searchsorted(self.thresholds, thresholds)]

    @cached_property
    def auc(self) -> np.ndarray:
        """The chance that a presence outscores an absence, with half credit for ties."""
        # In whole numbers, this is twice the pairs in which the absence wins, with ties as half.
        lost = np.einsum("...i,...i", self.presences, 2 * self.fp - self.absences)
        pairs = 2 * self.tp[..., 0] * self.fp[..., 0]
        return (pairs - lost) / pairs

    def auc_interval(self) -> tuple[float, float] | None:
        """Return DeLong's 95% interval for independent sites; None if a class has only one."""
        if min(self.n_presences, self.n_absences) < 2:
            return None
        variance = np.sum(self.placement_variances() / [self.n_presences, self.n_absences])
        margin = Z_95 * float(np.sqrt(variance))
        return max(0.0, float(self.auc - margin)), min(1.0, float(self.auc + margin))

    def placement_variances(self) -> np.ndarray:
        """Return the variance of each class's placements among the other, as DeLong has it."""
        return np.array(
            [
                np.sum((placements - self.auc) ** 2 * sites) / max(sites.sum() - 1, 1)
                for placements, sites in zip(self._placements(), (self.presences, self.absences))
            ]
        )

    def _placements(self) -> tuple[np.ndarray, np.ndarray]:
        """At each score, the share of absences that it beats and of presences that beat it."""
        beats = (self.all_absences - self.fp + self.absences / 2) / self.all_absences
        return beats, (self.tp - self.presences / 2) / self.all_presences


def counts_by_label(scores: np.ndarray, labels: np.ndarray) -> Counts | None:
    """Count the sites that have a score and a label; return None unless both classes occur."""
    classes = [scores[(labels == each) & ~np.isnan(scores)] for each in (PRESENT, ABSENT)]
    return Counts.from_scores(*classes) if all(each.size for each in classes) else None


def at_or_above(counts: np.ndarray) -> np.ndarray:
    """Return running totals from the high end of the last axis."""
    # Arithmetic on a reversed view is several times slower.
    totals = np.empty(counts.shape, np.result_type(counts, np.int64))
    np.cumsum(counts[..., ::-1], axis=-1, out=totals[..., ::-1])
    return totals


def start_of_step(fails: np.floating, passes: np.floating) -> np.floating:
    """Return a threshold a little above one score, which gives the same counts as the next."""
    return max(just_above(fails), fails.dtype.type(fails + (passes - fails) / 1000))


def just_above(score: np.floating) -> np.floating:
    """Return the lowest threshold that `score` fails."""
    return np.nextafter(score, score.dtype.type(np.inf))
