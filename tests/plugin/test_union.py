import time

import numpy as np
import pytest
from pytest import approx
from qgis.core import QgsGeometry

from sdm_evaluator.core.feedback import Cancelled, no_progress
from sdm_evaluator.plugin.io.shapes import clipped
from sdm_evaluator.plugin.io.union import dissolve

pytestmark = pytest.mark.usefixtures("qgis_app")


def crowd(rng):
    """Discs, rings and boxes on a lattice, so that many share edges; some are there twice."""
    shapes = []
    for x, y, size in rng.integers(1, [25, 25, 6], (80, 3)).tolist():
        disc = QgsGeometry.fromWkt(f"POINT({x} {y})").buffer(size * rng.uniform(0.2, 0.7), 6)
        box = f"POLYGON(({x} {y}, {x + size} {y}, {x + size} {y + 2}, {x} {y + 2}, {x} {y}))"
        kinds = [disc, disc.buffer(1, 6).difference(disc), QgsGeometry.fromWkt(box)]
        shapes += [kinds[rng.integers(3)]] * int(rng.integers(1, 3))
    return shapes


@pytest.fixture(params=["whole", "halved"])
def long_outlines(request, monkeypatch):
    """Makes every outline count as long, so that it is cut up among its neighbours."""
    if request.param == "halved":
        monkeypatch.setattr("sdm_evaluator.plugin.io.shapes.FEW_SHAPES", 1)
        monkeypatch.setattr("sdm_evaluator.plugin.io.shapes.FEW_VERTICES", 0)


@pytest.mark.usefixtures("long_outlines")
@pytest.mark.parametrize("seed", range(3))
def test_shapes_are_clipped_to_an_outline(seed):
    rng = np.random.default_rng(seed)
    shapes, outline = [*crowd(rng), QgsGeometry()], QgsGeometry.unaryUnion(crowd(rng))
    expected = [max(each.intersection(outline).area(), 0) for each in shapes]
    assert [max(each.area(), 0) for each in clipped(shapes, outline)] == approx(expected, abs=1e-9)


def test_cancelling_stops_the_cuts_along_one_long_edge(monkeypatch):
    park = QgsGeometry.fromWkt("POINT(0 0)").buffer(100, 100)
    reserves = [QgsGeometry(each.clone()).buffer(0.3, 2) for each in park.vertices()]
    cuts = []

    def slow_cut(piece, cutter):
        cuts.append(time.sleep(0.01))
        return piece

    def cancel(share):
        if cuts:
            raise Cancelled

    monkeypatch.setattr("sdm_evaluator.plugin.io.union._outside", slow_cut)
    with pytest.raises(Cancelled):
        dissolve([park, *reserves], cancel)
    assert 0 < len(cuts) < len(reserves)


@pytest.mark.usefixtures("long_outlines")
@pytest.mark.parametrize(("members", "crowded"), [(256, 256), (7, 7), (16, 5), (256, 0)])
@pytest.mark.parametrize("seed", range(6))
def test_the_pieces_cover_the_union_once(seed, members, crowded, monkeypatch):
    """In one neighbourhood or in many, of which none, some or all are merged as crowds."""
    monkeypatch.setattr("sdm_evaluator.plugin.io.union.MOST_MEMBERS", members)
    monkeypatch.setattr("sdm_evaluator.plugin.io.union.CROWDED", crowded)
    monkeypatch.setattr("sdm_evaluator.plugin.io.union.VERTICES_PER_MERGE", 300 * 10 ** (seed % 2))
    shapes = crowd(np.random.default_rng(seed))
    pieces, union = dissolve(shapes, no_progress), QgsGeometry.unaryUnion(shapes)
    assert sum(each.area() for each in pieces) == approx(union.area(), rel=1e-10)
    assert QgsGeometry.unaryUnion(pieces).symDifference(union).area() < 1e-8


def test_no_shapes_give_no_pieces():
    assert dissolve([QgsGeometry()], no_progress) == []


def test_a_crowd_of_long_outlines_is_merged_a_few_at_a_time(monkeypatch):
    discs = [QgsGeometry.fromWkt(f"POINT({x} 0)").buffer(50, 1000) for x in range(40)]
    merged = []

    class Watched(QgsGeometry):
        @staticmethod
        def unaryUnion(parts):
            merged.append(len(parts))
            return QgsGeometry.unaryUnion(parts)

    monkeypatch.setattr("sdm_evaluator.plugin.io.union.QgsGeometry", Watched)
    dissolve(discs, no_progress)
    assert (sum(merged), max(merged)) == (40, 13)
