"""What became of each validation record."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .labels import ABSENT, PRESENT
from .precision import passes


class Fate(IntEnum):
    USED = 0
    NO_GEOMETRY = 1
    OUTSIDE = 2
    NODATA = 3
    UNKNOWN_LABEL = 4


class Outcome(IntEnum):
    EXCLUDED = -1
    TRUE_NEGATIVE = 0
    TRUE_POSITIVE = 1
    FALSE_POSITIVE = 2
    FALSE_NEGATIVE = 3


REASONS = {
    Fate.NO_GEOMETRY: "with no location",
    Fate.OUTSIDE: "outside the map",
    Fate.NODATA: "on NoData",
    Fate.UNKNOWN_LABEL: "with an unknown label",
}


@dataclass(frozen=True, eq=False)
class Records:
    """One entry per input record, in order. `x` and `y` are in the map's CRS."""

    x: np.ndarray
    y: np.ndarray
    score: np.ndarray
    """NaN where the map has no value."""
    label: np.ndarray
    """1 present, 0 absent, -1 unknown."""
    fate: np.ndarray

    @property
    def n_used(self) -> int:
        return int(np.count_nonzero(self.fate == Fate.USED))

    @property
    def n_excluded(self) -> int:
        return self.fate.size - self.n_used

    def exclusions(self) -> dict[Fate, int]:
        """How many records were left out, for each reason that occurs."""
        counts = np.bincount(self.fate, minlength=len(Fate))
        return {fate: int(counts[fate]) for fate in REASONS if counts[fate]}

    def exclusions_text(self) -> str:
        return ", ".join(f"{count:,} {REASONS[fate]}" for fate, count in self.exclusions().items())

    def presence_scores(self) -> np.ndarray:
        return self.score[(self.fate == Fate.USED) & (self.label == PRESENT)]

    def absence_scores(self) -> np.ndarray:
        return self.score[(self.fate == Fate.USED) & (self.label == ABSENT)]

    def outcomes(self, threshold: float) -> np.ndarray:
        """Each record's `Outcome` at a threshold."""
        predicted = passes(self.score, threshold)
        if_present = np.where(predicted, Outcome.TRUE_POSITIVE, Outcome.FALSE_NEGATIVE)
        if_absent = np.where(predicted, Outcome.FALSE_POSITIVE, Outcome.TRUE_NEGATIVE)
        outcomes = np.where(self.label == PRESENT, if_present, if_absent)
        return np.where(self.fate == Fate.USED, outcomes, Outcome.EXCLUDED)
