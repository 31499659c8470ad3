"""Outputs appear whole or not at all, and never replace an input."""

import numpy as np
import pytest
from osgeo import gdal

from sdm_evaluator.core import Cancelled, EvaluatorError, binarise
from support.files import STRIPED, TILED, disk_full_after, read_raster, write_raster

pytestmark = pytest.mark.usefixtures("each_driver", "small_windows")
VALUES = np.random.default_rng(0).random((160, 160), "f4")


@pytest.fixture
def source(tmp_path):
    return write_raster(tmp_path / "map.tif", VALUES, options=STRIPED)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("when", [0, 0.5, 1])
def test_cancelling_keeps_the_old_file(source, tmp_path, when):
    def cancel(share):
        if share >= when:
            raise Cancelled

    (tmp_path / "out.tif").write_text("old")
    with pytest.raises(Cancelled):
        binarise(source, 0.5, tmp_path / "out.tif", cancel)
    assert names(tmp_path) == ["map.tif", "out.tif"]
    assert (tmp_path / "out.tif").read_text() == "old"


@pytest.mark.parametrize("layout", [STRIPED, TILED])
def test_a_disk_that_fills_at_any_point_leaves_no_file(tmp_path, layout):
    source = write_raster(tmp_path / "map.tif", VALUES, options=layout)
    binarise(source, 0.5, tmp_path / "whole.tif")
    whole = (tmp_path / "whole.tif").stat().st_size
    for size in np.linspace(0, whole - 1, 25).astype(int).tolist():
        with pytest.raises(EvaluatorError, match="disk may be full"), disk_full_after(size):
            binarise(source, 0.5, tmp_path / "out.tif")
        assert names(tmp_path) == ["map.tif", "whole.tif"]


def test_an_unwritable_folder_is_named(source, tmp_path):
    with pytest.raises(
        EvaluatorError, match=r"“out.tif” cannot be written in the folder .*map.tif"
    ):
        binarise(source, 0.5, source / "out.tif")
    assert names(tmp_path) == ["map.tif"]


def test_an_input_is_never_replaced_even_through_a_link_or_a_vrt(source, tmp_path):
    (tmp_path / "link.tif").symlink_to(source)
    gdal.Translate(str(tmp_path / "map.vrt"), str(source))
    for given, output in ((source, source), (source, "link.tif"), (tmp_path / "map.vrt", source)):
        with pytest.raises(EvaluatorError, match="is an input"):
            binarise(given, 0.5, tmp_path / output)
    assert np.array_equal(read_raster(source), VALUES)


def test_another_format_is_refused_rather_than_misnamed(source, tmp_path):
    with pytest.raises(EvaluatorError, match=r"must end in \.tif"):
        binarise(source, 0.5, tmp_path / "out.asc")


def test_a_replaced_files_statistics_go_with_it(source, tmp_path):
    (tmp_path / "out.tif.aux.xml").write_text("<PAMDataset/>")
    binarise(source, 0.5, tmp_path / "out.tif")
    assert names(tmp_path) == ["map.tif", "out.tif"]
