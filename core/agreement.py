"""How many of the models that pass screening call each cell suitable."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .binary import NODATA
from .comparison import Comparison
from .feedback import EvaluatorError, Notice, Progress, no_progress
from .precision import passes
from .raster.blocks import run_pass, tile
from .raster.driver import Output
from .raster.grid import Window
from .raster.output import check_destinations, new_geotiff, source_tags
from .raster.stack import Stack


@dataclass(frozen=True)
class AgreementMap:
    path: Path
    models: int
    notices: tuple[Notice, ...]

    @property
    def title(self) -> str:
        return f"Agreement: how many of {self.models} models predict presence"


def map_agreement(
    comparison: Comparison, output: str | os.PathLike[str], progress: Progress = no_progress
) -> AgreementMap:
    """Each model is cut at its own t*, on the grid of the best. A cell that any lacks is NoData."""
    path = Path(output)
    check_destinations([path], [model.evaluation.raster for model in comparison.models])
    passed = [model.evaluation for model in comparison.models if model.passes_screening]
    if not passed:
        raise EvaluatorError(
            "No model clears both 0.5 and chance, so there is no agreement to map."
        )
    rasters = [each.raster for each in passed]
    tags = {
        "SDM_CONTENT": f"Number of {len(passed)} models at or above their own t*",
        "SDM_THRESHOLD": "; ".join(
            f"{each.raster.label} band {each.raster.band}: {each.threshold_text(each.t_star)}"
            for each in passed
        ),
        **source_tags(rasters),
    }
    with Stack(rasters) as stack:
        grid, shape = stack.grid, stack.window_shape
        with new_geotiff(path, grid, shape, np.dtype(np.uint8), NODATA, tags) as file:
            counter = _Counter([each.t_star for each in passed], file)
            run_pass(stack.read, tile(grid, shape), [counter], progress, stack.bands)
    return AgreementMap(path, len(passed), stack.notices("the best model's"))


class _Counter:
    def __init__(self, thresholds: Sequence[float], file: Output) -> None:
        self._thresholds, self._file = thresholds, file

    def visit(self, window: Window, values: np.ndarray) -> np.ndarray:
        votes = np.zeros((1, window.height, window.width), np.uint8)
        for band, threshold in zip(values, self._thresholds):
            votes += passes(band, threshold)
        votes[:, np.isnan(values).any(axis=0)] = NODATA
        return votes

    def collect(self, window: Window, result: np.ndarray) -> None:
        self._file.write(window, result)
