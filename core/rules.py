"""Ways to choose a threshold. Each reads the table of counts, never the map."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

import numpy as np

from .counts import Counts, just_above
from .feedback import EvaluatorError

DEFAULT_REQUIRED = 0.95
# So that 19 of 20 meets a required 0.95, however each was rounded.
ROUNDING = 1e-12


class Goal(Enum):
    """Projects store the values, and Processing models the positions: add at the end."""

    BALANCED = "balanced"
    MISS_FEW = "miss_few"
    BE_SURE = "be_sure"


GOAL_NAMES = {
    Goal.BALANCED: "Balanced",
    Goal.MISS_FEW: "Miss few presences",
    Goal.BE_SURE: "Be sure where it is",
}


@dataclass(frozen=True)
class Cut:
    """A threshold, and how it was chosen in words fit for a file's metadata."""

    threshold: float
    rule: str = "Fixed value"


def choose_threshold(counts: Counts, goal: Goal, required: float = DEFAULT_REQUIRED) -> Cut:
    """`required` is the sensitivity to keep or the specificity to reach, from 0 to 1."""
    if not 0 <= required <= 1:
        raise EvaluatorError("The required sensitivity or specificity must be from 0 to 1.")
    if goal is Goal.BALANCED:
        threshold, how = counts.thresholds[counts.best], "maximum TSS"
    elif goal is Goal.MISS_FEW:
        threshold = counts.thresholds[counts.sensitivity >= required - ROUNDING][-1]
        how = f"sensitivity of at least {required:g}"
    else:
        # If the top scores are absences, only a threshold above every site is specific enough.
        candidates = np.append(counts.thresholds, just_above(counts.thresholds[-1]))
        threshold = candidates[np.append(counts.specificity, 1) >= required - ROUNDING][0]
        how = f"specificity of at least {required:g}"
    return Cut(float(threshold), f"{GOAL_NAMES[goal]} ({how})")
