"""Chance as a random map that is as smooth as this one, scored on the same sites.

Shuffling the labels would treat neighbouring sites as independent, and then most smooth maps
would seem to have skill. docs/calibration.md shows how often unrelated maps pass here.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..arrays import product
from ..feedback import Progress
from ..metrics.confusion import Confusion
from ..sampling.map_sample import Scored
from .variogram import Variogram, fit_variogram, normal_scores, share_below

SIGNIFICANCE = 0.05
MOST_MAPS = 999
# The test takes this many sites of each class at most, so its cost does not grow with theirs.
MOST_SITES = 1000
BACKGROUND_CELLS = 500
# The variogram takes cells for the long lags, and sites for the short ones.
VARIOGRAM_CELLS, VARIOGRAM_SITES = 400, 150
WAVES_PER_RANGE = 32
MAPS_PER_SET_OF_WAVES = 125
# The variogram is itself an estimate. Without this widening of the random maps' AUCs, on the
# logit scale, about 7% of unrelated maps passed in simulation, where 5% should.
WIDENING = 1.05
PREDICTED_SHARES = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class Chance:
    """How random maps do on the sites."""

    maps: int
    p: float
    """How often one reaches this map's AUC."""
    level: float
    """The maximum TSS that 95% of them stay under."""
    spread: np.ndarray
    """The root mean square of their TSS, where each of `PREDICTED_SHARES` passes."""

    def p_at(self, matrix: Confusion) -> float:
        """Return how often a random map that passes as many sites reaches a matrix's TSS."""
        share = (matrix.sensitivity + matrix.commission) / 2
        spread = float(np.interp(share, PREDICTED_SHARES, self.spread))
        # The normal curve is too hopeful for small counts, where the exact test is not.
        return max(matrix.p_chance(), NormalDist().cdf(-matrix.tss / spread) if spread else 1.0)


@dataclass(frozen=True, eq=False)
class Footprints:
    """The sizes of sites that are polygons."""

    cells: np.ndarray
    """How many cells each covers."""
    cell_side: float


def against_random_maps(
    sites: Scored,
    is_presence: np.ndarray,
    cells: Scored,
    footprints: Footprints | None,
    maps: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Chance:
    """Score random maps on the sites. If all are presences, the `cells` are their background."""
    cells = cells.take(rng.permutation(cells.values.size))
    kept = np.concatenate(
        [rng.permutation(np.flatnonzero(each))[:MOST_SITES] for each in (is_presence, ~is_presence)]
    )
    space, scores, is_presence = sites.positions.space[kept], sites.values[kept], is_presence[kept]
    sizes = np.maximum(footprints.cells[kept], 1) if footprints else np.ones(kept.size)
    # A polygon's score is smoother than the map, so only a site of one cell tells of its variogram.
    near = rng.permutation(np.flatnonzero(sizes == 1))[:VARIOGRAM_SITES]
    count = VARIOGRAM_CELLS + VARIOGRAM_SITES - near.size
    variogram = fit_variogram(
        np.vstack([cells.positions.space[:count], space[near]]),
        normal_scores(np.append(cells.values[:count], scores[near]), cells.values),
    )
    follows_size = np.ptp(sizes) > 0 and np.ptp(scores) > 0 and not is_presence.all()
    rivals = cells.values if is_presence.all() else scores[~is_presence]
    observed = share_below(scores[is_presence], rivals).mean()
    if is_presence.all():
        background = cells.take(np.arange(cells.values.size)[-BACKGROUND_CELLS:])
        space = np.vstack([space, background.positions.space])
        scores = np.append(scores, background.values)
        sizes = np.append(sizes, np.ones(background.values.size))
        is_presence = np.arange(scores.size) < kept.size

    # Sites in one cell share its value on every map.
    _keys, first, place = np.unique(
        np.column_stack([space, sizes]), axis=0, return_index=True, return_inverse=True
    )
    presences, others = (
        (np.bincount(place.ravel(), each) / each.sum()).astype("f4")
        for each in (is_presence, ~is_presence)
    )
    side = footprints.cell_side if footprints else 0.0
    batches: list[tuple[np.ndarray, ...]] = []
    for fields in _random_maps(variogram, space[first], sizes[first], side, maps, rng):
        progress(len(batches) * MAPS_PER_SET_OF_WAVES / maps)
        if follows_size:
            fields = _following_size(fields, sizes[first], scores[first])
        batches.append(_skill(fields, presences, others))
    aucs, maxima, squares = map(np.concatenate, zip(*batches))
    above, below = (np.clip(each, 0, 1) ** WIDENING for each in (aucs, 1 - aucs))
    aucs = above / (above + below)
    return Chance(
        maps=maps,
        p=(1 + int(np.count_nonzero(aucs >= observed - 1e-5))) / (maps + 1),
        level=min(1.0, float(np.quantile(maxima, 1 - SIGNIFICANCE))),
        spread=np.sqrt(squares.mean(axis=0)),
    )


def _random_maps(
    variogram: Variogram,
    space: np.ndarray,
    sizes: np.ndarray,
    cell_side: float,
    maps: int,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Yield batches of Gaussian fields (rows) at the places (columns), as sums of random waves.

    Waves that run through space give a valid field on the sphere, with no seam.
    """
    centred = space - space.mean(axis=0)
    ranges = np.repeat(variogram.ranges, WAVES_PER_RANGE)
    heights = np.sqrt(np.repeat(variogram.variances, WAVES_PER_RANGE) / WAVES_PER_RANGE)
    # A mean over a polygon, taken as a square, damps what varies within it.
    widths = (sizes[:, None] - 1) * cell_side**2 / 6
    heights = (heights / np.sqrt(1 + widths / ranges**2)).astype("f4")
    nugget = np.sqrt(variogram.nugget / sizes).astype("f4")
    for done in range(0, maps, MAPS_PER_SET_OF_WAVES):
        count = min(MAPS_PER_SET_OF_WAVES, maps - done)
        frequencies = rng.standard_normal((3, ranges.size)) / ranges
        phases = product(frequencies.T, centred.T).T.astype("f4", order="C")
        waves = np.hstack([np.cos(phases) * heights, np.sin(phases) * heights])
        weights = rng.standard_normal((count, waves.shape[1]), np.float32)
        fields = product(weights, waves.T)
        if variogram.nugget:
            fields += nugget * rng.standard_normal(fields.shape, np.float32)
        yield fields


def _following_size(fields: np.ndarray, sizes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Let random scores rise with size as the real ones do, since large areas hold more species."""
    by_size, by_score = (normal_scores(each, each) for each in (sizes, scores))
    if not by_score.std():
        return fields
    correlation = np.corrcoef(by_size, by_score)[0, 1]
    trend = correlation * by_size / by_size.std() * fields.std(axis=1, keepdims=True)
    return np.sqrt(max(1 - correlation**2, 1e-6)) * fields + trend


def _skill(
    fields: np.ndarray, presences: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each field's AUC and maximum TSS, and the mean square of their profiles.

    `presences` and `others` are each place's share of its class.
    """
    order = _falling_order(fields)
    steps = presences - others
    tss, false = np.cumsum(steps[order], axis=1), others[order]
    shares = np.cumsum(false.mean(axis=0)) + tss.mean(axis=0) / 2
    squares = np.interp(PREDICTED_SHARES, shares, np.mean(tss**2, axis=0), left=0)
    # The AUC is a half, plus the mean TSS halfway through the step at each of the others.
    aucs = (1 - np.sum(others * steps)) / 2 + np.einsum("ij,ij->i", false, tss)
    return aucs, tss.max(axis=1), squares[None]


def _falling_order(fields: np.ndarray) -> np.ndarray:
    """Order each field's places, to about a millionth of the fields' reach.

    Sorting 32 bits that hold both the value and the place is three times as quick as `argsort`.
    """
    place_bits = fields.shape[1].bit_length()
    reach = max(float(fields.max()), -float(fields.min()), 1e-30)
    keys = (fields * np.float32(-(2 ** (30 - place_bits)) / reach)).astype(np.int32)
    keys <<= place_bits
    keys |= np.arange(fields.shape[1], dtype=np.int32)
    keys.sort()
    return (keys & (1 << place_bits) - 1).astype(np.intp)
