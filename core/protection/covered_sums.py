"""The gap on the ground that a layer covers.

It takes a second pass, since most maps turn out to have little habitat beyond that ground.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..raster.grid import Grid, Window
from ..sampling.coverage import Coverage
from ..sampling.landscape import Landscape
from .gap import Gap, Part
from .gap_sums import GapSums
from .interval_sums import MapCuts
from .intervals import with_intervals
from .landscapes import KnownLandscape

LANDSCAPE_EXTRAS = ("covered", "covered_protected")


class CoveredSums:
    """A job that sums km² over the covered ground and its protected part, as `whole` did."""

    def __init__(
        self, land: Coverage, protected: Coverage, grid: Grid, whole: GapSums, landscape: Landscape
    ) -> None:
        self._land, self._protected, self._whole = land, protected, whole
        self._km2, self._cuts = np.zeros((2, len(whole.km2_sums))), MapCuts(whole.cuts)
        self._landscape = KnownLandscape(landscape, grid, LANDSCAPE_EXTRAS)

    def visit(self, window: Window, values: np.ndarray) -> tuple[Any, ...] | None:
        """Sum one window, on any thread."""
        if not self._land.rings_in(window).size:
            return None
        parts = land, protected = self._land.cover(window), self._protected.cover(window)
        cells = self._whole.measure(window, values)
        km2 = [part.km2(cells.selected) for part in parts]
        cuts: tuple[Any, Any] = (0, 0)
        if self._whole.cuts.are_any:
            on_land = land.fractions()
            cuts = self._cuts.visit(values, cells.whole_km2 * on_land, protected.of_part(on_land))
        return km2, cuts, self._landscape.visit(window, (values[0], *parts))

    def collect(self, window: Window, result: tuple[Any, ...] | None) -> None:
        """Add one window's sums to the totals."""
        if result:
            km2, cuts, extras = result
            self._km2 += km2
            self._cuts.collect(cuts)
            self._landscape.collect(window, extras)

    def gap(self, name: str, target: float) -> Gap:
        """Return the gap, once the pass is over."""
        (land, protected), (by_cut, protected_by_cut) = self._km2, self._cuts.sums()
        totals = self._whole.as_totals
        gap = Gap(name, totals(land), totals(protected), target, Part.COVERED)
        return with_intervals(gap, by_cut, protected_by_cut, self._whole.cuts, self._whole.source)

    def landscape(self) -> Landscape:
        """Return the map's landscape, with each cell's share in the `LANDSCAPE_EXTRAS`."""
        return self._landscape.landscape()
