"""The sums of a range change inside protected areas."""

from __future__ import annotations

from itertools import chain

import numpy as np

from ..evaluation.binary import NODATA
from ..feedback import Progress
from ..geometry.placement import place_on_map
from ..geometry.shapes import Polygons
from ..protection.gap import Network, is_much_beyond
from ..raster.cell_areas import km2_of
from ..raster.crs import Transform
from ..raster.grid import Grid, Window
from ..sampling.coverage import Coverage
from ..sampling.spans import Selected, SpanReducer, Spans
from .classes import TURNOVER, CutWindow
from .result import ParksChange, Protection, Turnover

# The sums have a column for each of these parts of the map, and then one for each area.
WHOLE, PROTECTED, COVERED, COVERED_PROTECTED, BEYOND, FIRST_AREA = range(6)


class ParkSums:
    """Sums the refuges and each scenario's classes, in all protected land and in each area."""

    def __init__(
        self,
        grid: Grid,
        areas: Polygons,
        network: Network,
        transform: Transform | None,
        scenarios: int,
        progress: Progress,
    ) -> None:
        self._grid, self._ground = grid, network.ground
        self._areas = Coverage(place_on_map(areas, grid, transform), grid)
        self._union = place_on_map(network.union, grid, transform)
        parts = {PROTECTED: self._union}
        if ground := network.ground:
            parts |= {
                COVERED: ground.land,
                COVERED_PROTECTED: ground.protected(progress),
                BEYOND: ground.beyond,
            }
        self._parts = {column: Coverage(each, grid) for column, each in parts.items()}
        # The first row is the refuges'. Four follow for each scenario: its classes and its data.
        self._sums = np.zeros((1 + 4 * scenarios, FIRST_AREA + len(areas)))

    def visit(
        self, window: Window, cut: CutWindow, classes: np.ndarray, km2: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sum one window, on any thread. It gives the columns that it adds to, and their sums."""
        # The parts are cut to any study area already, so they take whole cells.
        inside = self._grid.shares(window)
        whole_km2 = km2 / np.where(inside > 0, inside, 1)
        of_areas = self._areas.spans(window)
        areas, owners = np.unique(of_areas.polygon, return_inverse=True)
        columns = np.append(np.arange(FIRST_AREA), FIRST_AREA + areas)
        every = [of_areas._replace(polygon=FIRST_AREA + owners)]
        for column, part in self._parts.items():
            own = part.spans(window)
            every.append(own._replace(polygon=np.full_like(own.polygon, column)))
        spans = Spans(*map(np.concatenate, zip(*every)))
        over = SpanReducer(spans.start, spans.length, window)
        sums = np.zeros((len(self._sums), columns.size))
        masks = ([*(band == each for each in TURNOVER), band != NODATA] for band in classes)
        for row, mask in zip(sums, chain([cut.refuges()], chain.from_iterable(masks))):
            if mask.any():
                in_spans = over.sum(Selected(mask, whole_km2)) * spans.share
                row[:] = np.bincount(spans.polygon, in_spans, columns.size)
                row[WHOLE] = km2_of(mask, km2)
                # Rounding must not make a part larger than the whole.
                row[:FIRST_AREA] = np.minimum(row[:FIRST_AREA], row[WHOLE])
        return columns, sums

    def collect(self, result: tuple[np.ndarray, np.ndarray]) -> None:
        """Add one window's sums to the totals."""
        columns, sums = result
        self._sums[:, columns] += sums

    def result(self) -> ParksChange:
        """Return the change in the protected areas, once the pass is over."""
        refuges, by_scenario = self._sums[0], self._sums[1:].reshape(-1, 4, self._sums.shape[1])

        def turnovers(column: int) -> tuple[Turnover, ...]:
            return tuple(map(Turnover._make, by_scenario[:, :3, column].tolist()))

        def protection(land: int, protected: int) -> Protection:
            refuge_km2 = refuges[[land, protected]].tolist()
            return Protection(turnovers(land), turnovers(protected), *refuge_km2)

        is_beyond = any(
            is_much_beyond(*(each.now for each in parts))
            or is_much_beyond(*(each.then for each in parts))
            for parts in zip(*map(turnovers, (WHOLE, COVERED, BEYOND)))
        )
        has_data = by_scenario[:, 3:, FIRST_AREA:] > 0
        return ParksChange(
            whole=protection(WHOLE, PROTECTED),
            covered=protection(COVERED, COVERED_PROTECTED) if is_beyond else None,
            ground=self._ground if is_beyond else None,
            is_within=self._grid.within is not None,
            by_area=np.where(has_data, by_scenario[:, :3, FIRST_AREA:], np.nan),
            refuge_by_area=np.where(has_data.any(axis=(0, 1)), refuges[FIRST_AREA:], np.nan),
            union=self._union,
        )
