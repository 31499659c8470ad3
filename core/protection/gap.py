"""How much suitable habitat is protected, and how much should be."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Callable, NamedTuple

from ..feedback import Progress
from ..geometry.shapes import Polygons
from ..uncertainty.draw_areas import Interval

# Rodrigues et al. (2004) set a share to protect for ranges of these two sizes.
SMALL_RANGE_KM2, SMALL_RANGE_TARGET = 1000, 1.0
LARGE_RANGE_KM2, LARGE_RANGE_TARGET = 250_000, 0.1
# Up to this share of the habitat may lie beyond the covered ground without a word.
MUCH_BEYOND = 0.05
# Two sums of the same km² can differ by this share.
ROUNDING = 1e-10


def rodrigues_target(range_km2: float) -> float:
    """Find the share to protect: all of a small range, a tenth of a large, log-linear between."""
    km2 = min(max(range_km2, SMALL_RANGE_KM2), LARGE_RANGE_KM2)
    along = math.log(km2 / SMALL_RANGE_KM2) / math.log(LARGE_RANGE_KM2 / SMALL_RANGE_KM2)
    return SMALL_RANGE_TARGET + along * (LARGE_RANGE_TARGET - SMALL_RANGE_TARGET)


@dataclass(frozen=True, eq=False)
class Named:
    """Polygons that each have a name, such as regions.

    Attributes
    ----------
    names : tuple of str
        One for each polygon, in order.
    polygons : Polygons
        The shapes.
    """

    names: tuple[str, ...]
    polygons: Polygons


@dataclass(frozen=True, eq=False)
class CoveredGround:
    """The ground whose protected areas a layer holds, where the map reaches beyond it.

    Attributes
    ----------
    countries : tuple of str
        Those that are covered whole.
    provinces : mapping of str to tuple of str
        The covered provinces of each other country. With no name at all, the ground is that which
        the areas span.
    land : Polygons
        The ground, as polygons that do not overlap, in the map's CRS.
    protected : callable
        Takes a progress callback, and gives the part of the union that lies on the ground. That
        is slow to cut, and is needed only if much of the habitat lies beyond.
    beyond : Polygons
        The ground that is known not to be covered. The sea off a coast is in neither.
    """

    countries: tuple[str, ...]
    provinces: Mapping[str, tuple[str, ...]]
    land: Polygons
    protected: Callable[[Progress], Polygons]
    beyond: Polygons

    @property
    def names(self) -> list[str]:
        """The names of the whole countries, and then of the provinces."""
        return [*self.countries, *(name for each in self.provinces.values() for name in each)]


@dataclass(frozen=True, eq=False)
class Network:
    """Protected areas dissolved so that overlaps count once. The caller does the dissolving.

    Attributes
    ----------
    union : Polygons
        All protected land, as any number of polygons that do not overlap.
    categories : Named, optional
        The union of each category's areas.
    regions : Named, optional
        Regions to measure the gap in.
    protected_in_regions : Polygons, optional
        The part of the union in each region. It must come with `regions`.
    ground : CoveredGround, optional
        The ground that the areas cover. By default it is the whole map.
    """

    union: Polygons
    categories: Named | None = None
    regions: Named | None = None
    protected_in_regions: Polygons | None = None
    ground: CoveredGround | None = None


class AreaTotals(NamedTuple):
    """The km² in some part of the map. Without bounds, those by a bound equal `suitable`."""

    with_data: float
    suitable: float
    by_lower: float
    by_upper: float


class GapIntervals(NamedTuple):
    """The low and the high end of each of a gap's figures; None where they are not known."""

    suitable_km2: Interval | None = None
    protected_km2: Interval | None = None
    share: Interval | None = None


class Part(Enum):
    """What a gap is measured for."""

    WHOLE_MAP = "whole_map"
    REGION = "region"
    CATEGORY = "category"
    COVERED = "covered"


@dataclass(frozen=True)
class Gap:
    """The protection of suitable habitat in the whole map, in a region, or by a category.

    Attributes
    ----------
    name : str
        That of the region or category, or a label for the whole map.
    whole, protected : AreaTotals
        The km² `with_data`, `suitable`, and suitable `by_lower` and `by_upper` bound, in all the
        land and in its protected part.
    target : float or None
        The share of the suitable area to protect; None for a category.
    part : Part
        Its value is "whole_map", "region", "category", or "covered" for the covered ground.
    by_threshold : GapIntervals or None
        The range of `suitable_km2`, `protected_km2` and `share` across the threshold's interval,
        each as (low, high).
    by_draws : GapIntervals or None
        Their intervals from the draws, each cut at the threshold. They need not hold the map's
        own figures.
    """

    name: str
    whole: AreaTotals
    protected: AreaTotals
    target: float | None
    part: Part = Part.WHOLE_MAP
    by_threshold: GapIntervals | None = None
    by_draws: GapIntervals | None = None

    @property
    def share(self) -> float | None:
        """The protected share of the suitable area; None if nothing is suitable."""
        return _ratio(self.protected.suitable, self.whole.suitable)

    @property
    def share_of_map(self) -> float | None:
        """The protected share of all land, which a species spread evenly would get."""
        return _ratio(self.protected.with_data, self.whole.with_data)

    @property
    def share_by_lower(self) -> float | None:
        """The protected share of what the lower bound makes suitable. It does not bound `share`."""
        return _ratio(self.protected.by_lower, self.whole.by_lower)

    @property
    def share_by_upper(self) -> float | None:
        """The protected share of what the upper bound makes suitable. It does not bound `share`."""
        return _ratio(self.protected.by_upper, self.whole.by_upper)

    @property
    def shortfall_km2(self) -> float | None:
        """The suitable area still to protect; None without a target."""
        if self.target is None:
            return None
        shortfall = self.target * self.whole.suitable - self.protected.suitable
        return shortfall if shortfall > ROUNDING * self.whole.suitable else 0.0


def is_much_beyond(whole_km2: float, covered_km2: float, beyond_km2: float) -> bool:
    """Tell whether so much habitat lies beyond the covered ground that the whole map misleads.

    Borders say nothing about habitat that lies mostly at sea.
    """
    return beyond_km2 > MUCH_BEYOND * whole_km2 and covered_km2 + beyond_km2 > whole_km2 / 2


def _ratio(part: float, whole: float) -> float | None:
    return min(1.0, part / whole) if whole else None
