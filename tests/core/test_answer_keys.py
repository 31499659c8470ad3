"""The core against answers from pROC, terra and exactextract on real files."""

import numpy as np
import pytest
from osgeo import ogr
from pytest import approx

from sdm_evaluator.core import Points, Polygons, binarise, evaluate, score_polygons
from support.files import POINT_KEYS, TUTORIAL, answer_key, read_columns, read_raster, reference

pytestmark = pytest.mark.usefixtures("each_driver")


@pytest.mark.parametrize("name", POINT_KEYS)
def test_point_statistics(name):
    key = answer_key("points", name)
    x, y, labels = read_columns(reference(key["table"]))
    result = evaluate(reference(key["raster"]), Points(x, y), labels)
    matrix = result.at(result.t_star)
    assert result.records.n_excluded == key["excluded"]
    assert result.auc == approx(key["auc"], abs=1e-9)
    assert result.counts.auc_interval() == approx(key["auc_delong_95"], abs=1e-9)
    assert result.max_tss == approx(key["max_tss"], abs=1e-9)
    assert result.t_star == approx(key["t_star"], abs=1e-12)
    assert [matrix.tp, matrix.fp, matrix.fn, matrix.tn] == [
        key[n] for n in ("tp", "fp", "fn", "tn")
    ]


def test_the_tutorials_published_figures():
    x, y, labels = read_columns(TUTORIAL / "sites.csv")
    result = evaluate(TUTORIAL / "suitability.tif", Points(x, y), labels)
    assert round(result.auc, 3) == 0.897
    assert round(result.max_tss, 3) == 0.636
    assert round(result.at(result.t_star).kappa, 3) == 0.536
    assert round(result.at(0.5).tss, 3) == 0.374
    assert result.at(0.341).tp == 103
    assert result.at(float(result.threshold_text(result.t_star))).tp == 104


def test_the_binary_map_is_biomod2s_own(tmp_path):
    key = answer_key("binary_maps", "beech")
    area = binarise(reference(key["raster"]), key["threshold"], tmp_path / "binary.tif")
    assert area.cells == key["suitable_cells"]
    assert area.km2 == approx(key["suitable_km2"], rel=1e-5)
    theirs = read_raster(reference("beech/Fagus.sylvativa.Current.bin.TSS.tif"))
    assert np.array_equal(read_raster(tmp_path / "binary.tif"), np.where(theirs < 0, 255, theirs))


def test_scores_of_brazils_protected_areas():
    key = answer_key("protected_areas", "sloth")
    source = ogr.Open(str(reference(key["areas"])))
    layer = source.GetLayer()
    shapes = [bytes(feature.GetGeometryRef().ExportToWkb()) for feature in layer]
    polygons = Polygons.from_wkb(shapes, layer.GetSpatialRef().ExportToWkt())
    scores = score_polygons(reference(key["raster"]), polygons)
    for index, expected in key["by_feature_index"].items():
        assert scores.mean[int(index)] == approx(expected["suit_mean"], rel=1e-3)
        assert scores.maximum[int(index)] == approx(expected["suit_max"])
    assert binarise(reference(key["raster"]), 0.1).km2 == approx(key["suitable_km2"], rel=1e-5)
