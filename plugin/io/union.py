"""The union of overlapping polygons, as pieces that do not overlap.

Cutting each by the larger ones is several times as fast as merging them, and takes little memory.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from qgis.core import QgsGeometry

from ...core import EvaluatorError
from ...core.feedback import Progress, stage
from ...core.geometry.boxes import Boxes
from ...core.threads import each_in_threads
from ...core.translation import _
from .repair import polygons_in
from .shapes import against, boxes_of

MOST_MEMBERS = 256
# Polygons with this many neighbours each, such as buffers round records, are quicker to merge.
CROWDED = 12
# A merge cannot be cancelled, and one of this many vertices takes a fraction of a second.
VERTICES_PER_MERGE = 50_000


class Neighbourhood(NamedTuple):
    """Some polygons that lie together, and all the larger ones that come near them."""

    members: np.ndarray
    cutters: np.ndarray


def dissolve(geometries: Sequence[QgsGeometry], progress: Progress) -> list[QgsGeometry]:
    """From valid polygons, to single ones."""
    parts, boxes = _with_crowds_merged(_parts_of(geometries), stage(progress, 0, 0.2))
    order = np.argsort(-boxes.areas, kind="stable")
    parts, boxes = [parts[at] for at in order.tolist()], boxes.take(order)
    neighbourhoods = list(_divided(boxes))
    cut = each_in_threads(partial(_cut, parts, boxes), neighbourhoods, 1, stage(progress, 0.2, 1))
    return [piece for pieces in cut for piece in pieces]


def _with_crowds_merged(
    parts: list[QgsGeometry], progress: Progress
) -> tuple[list[QgsGeometry], Boxes]:
    boxes = boxes_of(parts)
    crowds = [each.members for each in _divided(boxes) if _is_crowded(boxes.take(each.members))]
    if not crowds:
        return parts, boxes
    groups = [group for each in crowds for group in _in_short_runs([parts[at] for at in each])]
    merged = each_in_threads(lambda each: _sound(QgsGeometry.unaryUnion(each)), groups, 1, progress)
    apart = np.setdiff1d(np.arange(len(parts)), np.concatenate(crowds))
    parts = [*(parts[at] for at in apart.tolist()), *_parts_of(merged)]
    return parts, boxes_of(parts)


def _in_short_runs(parts: list[QgsGeometry]) -> Iterator[list[QgsGeometry]]:
    vertices = np.cumsum([each.constGet().nCoordinates() for each in parts])
    for _run, pairs in groupby(zip(vertices // VERTICES_PER_MERGE, parts), itemgetter(0)):
        yield [part for _run, part in pairs]


def _is_crowded(boxes: Boxes) -> bool:
    return bool(np.count_nonzero(boxes.meeting(boxes)) > CROWDED * boxes.west.size)


def _divided(boxes: Boxes, whole: Neighbourhood | None = None) -> Iterator[Neighbourhood]:
    members, cutters = whole or (np.arange(boxes.west.size),) * 2
    if not members.size:
        return
    own = boxes.take(members)
    cutters = cutters[boxes.take(cutters).meeting(own.around())[:, 0]]
    if members.size <= MOST_MEMBERS:
        yield Neighbourhood(members, cutters)
    else:
        for half in own.halves():
            yield from _divided(boxes, Neighbourhood(members[half], cutters))


def _cut(parts: Sequence[QgsGeometry], boxes: Boxes, around: Neighbourhood) -> list[QgsGeometry]:
    """What is left of the members outside all larger polygons. `parts` has the largest first."""
    members, cutters = around
    is_near = boxes.take(cutters).meeting(boxes.take(members)) & (cutters[:, None] < members)
    nearby: dict[int, list[int]] = {}
    rows, columns = np.nonzero(is_near)
    for cutter, member in zip(cutters[rows].tolist(), members[columns].tolist()):
        nearby.setdefault(cutter, []).append(member)
    left, gone = {at: parts[at] for at in members.tolist()}, set()
    for cutter, near in nearby.items():
        smaller = {at: left[at] for at in near if at in left}
        # One that is gone lies within larger ones, which have done its cutting.
        if cutter in gone or not smaller:
            continue
        for at, crossed in against(parts[cutter], smaller):
            left[at] = QgsGeometry() if crossed is None else _outside(left[at], crossed)
            if left[at].isEmpty():
                del left[at]
                gone.add(at)
    return _parts_of(left.values())


def _outside(piece: QgsGeometry, cutter: QgsGeometry) -> QgsGeometry:
    return _sound(piece.difference(cutter))


def _sound(result: QgsGeometry) -> QgsGeometry:
    if result.isNull() and result.lastError():
        raise EvaluatorError(
            _("Two overlapping areas could not be merged ({reason}).").format(
                reason=result.lastError()
            )
        )
    # A sliver can collapse to a line.
    return polygons_in(result)


def _parts_of(geometries: Iterable[QgsGeometry]) -> list[QgsGeometry]:
    filled = (each for each in geometries if not each.isEmpty())
    parts = (each.asGeometryCollection() if each.isMultipart() else [each] for each in filled)
    return [part for each in parts for part in each]
