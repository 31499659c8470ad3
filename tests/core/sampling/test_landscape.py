import numpy as np
import pytest
import shapely
from pytest import approx

from sdm_evaluator.core import Points, Polygons, Raster, StudyArea, binarise, evaluate
from sdm_evaluator.core.raster.source import Reader
from sdm_evaluator.core.sampling.landscape import GLANCE_STEP
from support.files import STRIPED, TILED, write_raster

CELLS = (0, 0.1, 0, 70, 0, -0.1)


def landscape_of(path):
    return evaluate(path, Points([0.05], [69.95])).landscape


def test_a_small_maps_area_is_exact_at_any_threshold(tmp_path):
    values = np.random.default_rng(0).random((50, 60)).round(2)
    path = write_raster(tmp_path / "map.tif", values, CELLS)
    landscape = landscape_of(path)
    assert landscape.is_exact
    for threshold in (-1, 0.07, 0.7, 1, 2):
        assert landscape.suitable_km2(threshold) == approx(binarise(path, threshold).km2)


@pytest.mark.usefixtures("small_windows")
def test_a_large_map_is_sampled_fairly_and_alike_in_any_layout(tmp_path, monkeypatch):
    monkeypatch.setattr("sdm_evaluator.core.sampling.landscape.MOST_CELLS", 20_000)
    values = np.add.outer(np.arange(400), np.arange(300)) / 700
    values[200:, 100:] = np.nan
    striped = write_raster(tmp_path / "striped.tif", values, CELLS, options=STRIPED)
    tiled = write_raster(tmp_path / "tiled.tif", values, CELLS, options=TILED)
    landscape = landscape_of(striped)
    assert not landscape.is_exact
    assert 10_000 <= landscape.values.size <= 45_000
    assert np.array_equal(landscape.values, landscape_of(tiled).values)
    assert landscape.suitable_km2(0.4) == approx(binarise(striped, 0.4).km2, rel=0.03)
    assert tuple(landscape.scale) == approx((0, 498 / 700))


@pytest.mark.parametrize(
    ("values", "scale", "axis"),
    [
        ([0.1, 0.6], (0, 1), (0, 1)),
        ([1e-7, 5e-4], (0, 1), (0, 5e-4)),
        ([0, 80], (0, 100), (0, 100)),
        ([3, 997], (0, 1000), (0, 1000)),
        ([3, 9000], (0, np.inf), (0, 9000)),
        ([-7, -2], (-np.inf, np.inf), (-7, -2)),
        ([0, 0], (0, 1), (0, 1)),
    ],
)
def test_the_scale_follows_the_values(tmp_path, values, scale, axis):
    landscape = landscape_of(write_raster(tmp_path / "map.tif", [values], CELLS))
    assert landscape.scale.limits == scale
    assert landscape.scale.axis == approx(axis)


@pytest.mark.usefixtures("small_windows")
def test_with_a_study_area_the_whole_maps_scale_costs_one_reading_in_all(tmp_path, monkeypatch):
    values, read, read_stored = np.full((40, 32), 0.2), [], Reader._read_stored
    values[39, 0], values[20, 31], values[0, 5] = 0.3, 0.875, 0.125
    path = write_raster(tmp_path / "map.tif", values, options=["BLOCKYSIZE=1"])
    corner = Polygons.from_wkb([shapely.box(0, 0, 10, 22).wkb], "EPSG:4326")
    raster = Raster(path, within=StudyArea(corner, "corner"))
    monkeypatch.setattr(Reader, "_read_stored", lambda *at: read.append(at[1]) or read_stored(*at))
    for windows in (5, 5 + 3):
        assert evaluate(raster, Points([0.5], [0.5])).scale == (0.125, 0.875)
        assert len(read) == windows
    write_raster(path, values / 2)
    assert evaluate(raster, Points([0.5], [0.5])).scale == (0.0625, 0.4375)


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_glancing_at_the_floors_leaves_the_sample_as_it_would_be(tmp_path, monkeypatch, dtype):
    for name, cells in ("MOST_CELLS", 20_000), ("MOST_SAMPLED", 5000), ("HIGHEST_KEPT", 2000):
        monkeypatch.setattr(f"sdm_evaluator.core.sampling.landscape.{name}", cells)
    values = np.random.default_rng(0).normal(
        np.linspace(1, -1, 300)[:, None], 1, (300, 20 * GLANCE_STEP)
    )
    values[:, ::GLANCE_STEP] += 3
    path = write_raster(tmp_path / "map.tif", values, CELLS, dtype=dtype, options=STRIPED)
    glanced = landscape_of(path)
    assert np.all(np.diff(glanced.values) >= 0)
    assert np.array_equal(glanced.values, values.astype(dtype).take(glanced.cells))
    monkeypatch.setattr("sdm_evaluator.core.sampling.landscape.GLANCE_STEP", 1)
    assert np.array_equal(glanced.cells, landscape_of(path).cells)
