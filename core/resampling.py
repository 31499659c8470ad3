"""How much maximum TSS and t* owe to the luck of the sample."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .counts import Z_95, Counts, at_or_above
from .evaluation import Evaluation
from .feedback import EvaluatorError, Progress, no_progress, stage

DEFAULT_RESAMPLES = 2000
MOST_RESAMPLES = 100_000
DEFAULT_SEED = 1
LARGEST_SEED = 2**31 - 1
DRAWS_PER_BATCH = 1 << 18


@dataclass(frozen=True, eq=False)
class Resampling:
    thresholds: np.ndarray
    """t* in each bootstrap resample, in rising order."""
    max_tss_interval: tuple[float, float]
    """A 95% interval for the best TSS that the map can reach in the population."""
    expected_tss: float | None
    """The mean TSS of each resample's t* on the sites it left out; None if none are left out."""
    p_chance: float
    """How often shuffled labels reach the observed maximum TSS."""


def resample(
    evaluation: Evaluation,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Resampling:
    """Bootstrap the sites by class, and shuffle their labels, `resamples` times each."""
    if not 1 <= resamples <= MOST_RESAMPLES:
        raise EvaluatorError(f"The number of resamples must be from 1 to {MOST_RESAMPLES:,}.")
    counts, rng = evaluation.counts, np.random.default_rng(seed)
    thresholds, maxima, left_out_tss = _bootstrap(
        counts, evaluation.uses_map_background, resamples, rng, stage(progress, 0, 0.6)
    )
    as_good = _count_as_good_by_chance(counts, resamples, rng, stage(progress, 0.6, 1))
    scored = left_out_tss[~np.isnan(left_out_tss)]
    return Resampling(
        np.sort(thresholds),
        _max_tss_interval(evaluation, bias=max(0.0, float(maxima.mean()) - evaluation.max_tss)),
        float(scored.mean()) if scored.size else None,
        (as_good + 1) / (resamples + 1),
    )


def _bootstrap(
    counts: Counts,
    fixed_absences: bool,
    resamples: int,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, ...]:
    """For each resample: its t*, its maximum TSS, and that t*'s TSS on the sites left out."""
    n_presences, n_absences = counts.n_presences, counts.n_absences
    # TSS peaks only at a presence's score, or at the lowest score, where it is 0.
    rows = np.union1d(0, np.flatnonzero(counts.presences))
    tp, fp = counts.tp[rows], counts.fp[rows]
    batch = max(1, DRAWS_PER_BATCH // (n_presences + (0 if fixed_absences else n_absences)))
    results = []
    for done in range(0, resamples, batch):
        progress(done / resamples)
        size = min(batch, resamples - done)
        presences = _times_drawn(rng, size, n_presences)
        absences = None if fixed_absences else _times_drawn(rng, size, n_absences)
        drawn_fp = fp if absences is None else _passing(absences, fp)
        drawn_tp = _passing(presences, tp)
        scaled_tss = drawn_tp * n_absences - drawn_fp * n_presences
        # A score that was not drawn is no candidate, though it ties with the next one that was.
        was_drawn = np.diff(drawn_tp, axis=1, append=0) < 0
        was_drawn[:, 0] = True
        best = np.argmax(np.where(was_drawn, scaled_tss, -1), axis=1)
        hit_rate = _left_out_passing(presences, tp[best])
        false_rate = (
            fp[best] / n_absences if absences is None else _left_out_passing(absences, fp[best])
        )
        maxima = scaled_tss.max(axis=1) / (n_presences * n_absences)
        results.append((counts.thresholds[rows[best]], maxima, hit_rate - false_rate))
    return tuple(map(np.concatenate, zip(*results)))


def _times_drawn(rng: np.random.Generator, resamples: int, sites: int) -> np.ndarray:
    """How often each resample (row) drew each site (column, in rising order of score)."""
    draws = rng.integers(sites, size=(resamples, sites)) + sites * np.arange(resamples)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(np.int64)


def _passing(times_drawn: np.ndarray, top_sites: np.ndarray) -> np.ndarray:
    """How many of each resample's draws are among the `top_sites` highest-scoring sites."""
    totals = np.pad(at_or_above(times_drawn), ((0, 0), (0, 1)))
    return totals[:, times_drawn.shape[1] - top_sites]


def _left_out_passing(times_drawn: np.ndarray, top_sites: np.ndarray) -> np.ndarray:
    """The share of each resample's undrawn sites that are among its `top_sites` highest."""
    left_out, sites = times_drawn == 0, times_drawn.shape[1]
    is_top = np.arange(sites) >= sites - top_sites[:, None]
    with np.errstate(invalid="ignore"):
        return (left_out & is_top).sum(axis=1) / left_out.sum(axis=1)


def _count_as_good_by_chance(
    counts: Counts, shuffles: int, rng: np.random.Generator, progress: Progress
) -> int:
    n_presences, n_absences = counts.n_presences, counts.n_absences
    # Sites from the highest score down; tied sites pass together.
    passing_with = np.repeat(counts.tp + counts.fp, counts.presences + counts.absences)[::-1]
    tp = np.arange(1, n_presences + 1, dtype=np.int64)
    as_good = 0
    for done in range(shuffles):
        if done % 16 == 0:
            progress(done / shuffles)
        ranks = np.sort(rng.choice(passing_with.size, n_presences, replace=False, shuffle=False))
        scaled_tss = tp * n_absences - (passing_with[ranks] - tp) * n_presences
        as_good += int(scaled_tss.max() >= counts.scaled_tss[counts.best])
    return as_good


def _max_tss_interval(evaluation: Evaluation, bias: float) -> tuple[float, float]:
    """Newcombe's interval at t*, with its low end lowered by the bootstrap's estimate of bias.

    The bootstrap's own percentiles miss far too often: they flatter twice, and collapse when a
    small sample is classified perfectly.
    """
    matrix = evaluation.at(evaluation.t_star)
    below, above = zip(
        _wilson_margins(matrix.sensitivity, matrix.tp + matrix.fn),
        _wilson_margins(matrix.specificity, matrix.tn + matrix.fp),
    )
    low, high = matrix.tss - bias - math.hypot(*below), matrix.tss + math.hypot(*above)
    return max(0.0, low), min(1.0, high)


def _wilson_margins(share: float, sites: int) -> tuple[float, float]:
    """How far Wilson's 95% interval reaches below and above a share."""
    pull = Z_95**2 / sites
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return share - (centre - half), centre + half - share
