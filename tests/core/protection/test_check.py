import numpy as np
import pytest
import shapely
from exactextract import exact_extract
from pytest import approx

from sdm_evaluator.core import (
    Method,
    Network,
    Polygons,
    Raster,
    Scoring,
    check_areas,
    score_polygons,
)
from sdm_evaluator.core.feedback import no_progress
from sdm_evaluator.core.protection.gap import CoveredGround, rodrigues_target
from sdm_evaluator.core.protection.kept import Kept
from sdm_evaluator.core.protection.views import check_answer, check_summary, gap_plot
from sdm_evaluator.core.sampling.landscape import landscape_of
from support.files import TILED, write_raster

KM = (0, 1000, 0, 40_000, 0, -1000)


def polygons(shapes):
    return Polygons.from_wkb([each.wkb for each in shapes], "EPSG:6933")


@pytest.mark.parametrize(
    ("km2", "percent"), [(0, 100), (1000, 100), (10_000, 62.47), (250_000, 10), (5e6, 10)]
)
def test_the_rodrigues_target(km2, percent):
    assert 100 * rodrigues_target(km2) == approx(percent, abs=0.005)


@pytest.mark.usefixtures("small_windows", "each_driver")
@pytest.mark.parametrize("seed", range(3))
def test_the_gap_equals_the_area_of_an_overlay(tmp_path, seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((40, 40)) < 0.1, np.nan, rng.random((40, 40))).astype("f4")
    path = write_raster(tmp_path / "map.tif", values, KM, "EPSG:6933", options=TILED)
    areas = shapely.buffer(
        shapely.points(rng.uniform(-2e3, 42e3, (40, 2))), rng.lognormal(7, 1, 40)
    )
    union = shapely.union_all(areas)
    check = check_areas(path, polygons(areas), Network(polygons([union])), 0.6)

    def suitable(threshold):
        row, col = np.nonzero(values >= np.float32(threshold))
        return shapely.union_all(
            shapely.box(col * 1e3, (39 - row) * 1e3, (col + 1) * 1e3, (40 - row) * 1e3)
        )

    habitat = suitable(0.6)
    assert check.gap.protected.suitable == approx(union.intersection(habitat).area / 1e6, rel=1e-5)
    expected = shapely.area(shapely.intersection(areas, habitat)) / 1e6
    assert np.nan_to_num(check.suitable_km2) == approx(expected, rel=1e-4, abs=1e-6)
    assert f"{100 * check.gap.share:.3g}% of the" in check_summary(check)
    curve = gap_plot(check).marks[0]
    habitat = suitable(curve.x[70])
    assert curve.y[70] == approx(100 * union.intersection(habitat).area / habitat.area, rel=1e-4)


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("percent", [0.01, 10, 50, 100])
def test_the_score_by_share_is_the_highest_threshold_that_enough_of_it_passes(tmp_path, percent):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((40, 40)) < 0.1, np.nan, rng.random((40, 40)))
    path = write_raster(tmp_path / "map.tif", values, KM, "EPSG:6933", options=TILED)
    areas = shapely.buffer(shapely.points(rng.uniform(0, 4e4, (20, 2))), rng.lognormal(8, 1, 20))
    areas = [*areas, shapely.box(1e3, 2500, 39e3, 38e3)]
    scores = score_polygons(path, polygons(areas), Scoring(Method.SHARE, percent)).at_share
    features = [{"type": "Feature", "geometry": each.__geo_interface__} for each in areas]
    for score, row in zip(scores, exact_extract(str(path), features, ["values", "coverage"])):
        values, cover = (np.array(row["properties"][name]) for name in ("values", "coverage"))
        values, cover = values[~np.isnan(values)], cover[~np.isnan(values)]
        share_at, share_above = (
            100 * cover[part].sum() / cover.sum() for part in (values >= score, values > score)
        )
        assert share_above - 1e-4 < percent <= share_at + 1e-4


@pytest.mark.usefixtures("small_windows")
def test_a_huge_area_is_scored_by_share_on_diagonals_of_its_cells(tmp_path, monkeypatch):
    monkeypatch.setattr("sdm_evaluator.core.sampling.shares.MOST_CELLS", 600)
    values = np.random.default_rng(0).random((40, 40)).astype("f4")
    path = write_raster(tmp_path / "map.tif", values, KM, "EPSG:6933", options=TILED)
    areas = polygons([shapely.box(0, 0, 4e4, 4e4), shapely.box(0, 3e4, 1e4, 4e4)])
    diagonals = values[np.add.outer(range(40), range(40)) % 3 == 0]
    expected = [np.sort(each, axis=None)[each.size // 2] for each in (diagonals, values[:10, :10])]
    assert score_polygons(path, areas, Scoring(Method.SHARE, 50)).at_share.tolist() == expected


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("threshold", [0.1, 0.6])
def test_the_plot_shows_the_headlines_ground_and_a_target_that_moves(tmp_path, threshold):
    values = np.random.default_rng(0).random((40, 40)).astype("f4")
    grid = (0, 1e4, 0, 4e5, 0, -1e4)
    path = write_raster(tmp_path / "map.tif", values, grid, "EPSG:6933", options=TILED)
    park, land = shapely.box(5e4, 0, 2e5, 2e5), shapely.box(0, 0, 1.55e5, 4e5)
    beyond, protected = polygons([shapely.box(1.55e5, 0, 4e5, 4e5)]), polygons([park & land])
    ground = CoveredGround(("Westland",), {}, polygons([land]), lambda _progress: protected, beyond)
    network = Network(polygons([park]), ground=ground)
    check = check_areas(path, polygons([park]), network, threshold)
    assert check_answer(check).headline.startswith(f"Westland: {100 * check.covered.share:.3g}%")
    share, _land, target, marker = gap_plot(check).marks
    assert marker.y == approx(100 * check.covered.share)
    for at in 30, 200, 290:
        suitable = values >= share.x[at]
        in_land, in_park = (
            part[:, :-1].sum() + part[:, -1].sum() / 2
            for part in (suitable[:, :16], suitable[20:, 5:16])
        )
        assert share.y[at] == approx(100 * in_park / in_land, rel=1e-4)
        assert target.y[at] == approx(100 * rodrigues_target(100 * suitable.sum()), rel=1e-4)
    fixed = check_areas(path, polygons([park]), network, threshold, target=0.3)
    assert gap_plot(fixed).marks[2].y == approx(30)


def figures(check):
    curves = [list(mark.y) for mark in gap_plot(check).marks[:1]]
    gaps = [(*each.whole, *each.protected) for each in (check.gap, check.covered)]
    return np.concatenate([*curves, *gaps, check.suitable_km2, check.scores.mean])


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("most_spans", [100, 10_000])
def test_what_is_kept_or_already_known_changes_no_figure(tmp_path, monkeypatch, most_spans):
    monkeypatch.setattr("sdm_evaluator.core.sampling.landscape.MOST_CELLS", 300)
    rng = np.random.default_rng(1)
    path = write_raster(tmp_path / "map.tif", rng.random((40, 40)), KM, "EPSG:6933", options=TILED)
    parks = shapely.buffer(shapely.points(rng.uniform(3e3, 25e3, (12, 2))), 3000)
    union, land = shapely.union_all(parks), shapely.box(0, 0, 22_500, 4e4)
    protected, beyond = polygons([union & land]), polygons([shapely.box(22_500, 0, 4e4, 4e4)])
    ground = CoveredGround(("Westland",), {}, polygons([land]), lambda _progress: protected, beyond)
    inputs, kept = (
        (path, polygons(parks), Network(polygons([union]), ground=ground)),
        Kept(most_spans),
    )
    for threshold in 0.6, 0.3, 0.8:
        expected = figures(check_areas(*inputs, threshold))
        assert figures(check_areas(*inputs, threshold, kept=kept)) == approx(expected)
    known = landscape_of(Raster(path), no_progress)
    assert not known.is_exact
    check = check_areas(*inputs, 0.8, landscape=known)
    assert check.landscape.values is known.values
    assert figures(check) == approx(expected)
    plain = check_areas(*inputs, 0.8, with_landscape=False)
    assert (plain.covered, plain.landscape.scale) == (check.covered, known.scale)
    assert check_summary(plain) == check_summary(check)

    write_raster(path, rng.random((40, 40)) ** 0.5, KM, "EPSG:6933", options=TILED)
    expected = figures(check_areas(*inputs, 0.8))
    assert figures(check_areas(*inputs, 0.8, kept=kept)) == approx(expected)
