import numpy as np
import pytest
from pytest import approx

from sdm_evaluator.core.raster.grid import Window
from sdm_evaluator.core.sampling.spans import CellCover, Selected, SpanReducer, Spans

WINDOW = Window(0, 0, 5, 300)


def random_spans(rng):
    """They overlap, and some hold the window's first cell, its last, or a whole row."""
    row, col = rng.integers(0, WINDOW[2:], (40, 2)).T
    length = np.minimum(rng.choice([1, 2, 30, 300], 40), WINDOW.width - col)
    start = np.append(row * WINDOW.width + col, [0, 1200, 1498, 1499])
    length = np.append(length, [3, 300, 2, 1])
    return Spans(np.arange(44), start, length, rng.choice([0.125, 0.3, 1], 44))


def cells_of(spans):
    return [slice(start, start + length) for start, length in zip(spans.start, spans.length)]


@pytest.mark.parametrize("seed", range(5))
def test_each_span_is_reduced_over_its_own_cells(seed):
    rng = np.random.default_rng(seed)
    spans, values = random_spans(rng), rng.random(1500)
    over = SpanReducer(spans.start, spans.length, WINDOW)
    assert over(np.fmax, values, float).tolist() == [values[at].max() for at in cells_of(spans)]
    for cells in values, values < 0.95, values < 2, values < 0:
        assert over.sum(cells) == approx([cells[at].sum() for at in cells_of(spans)])


@pytest.mark.parametrize("columns", [1, WINDOW.width])
@pytest.mark.parametrize("seed", range(5))
def test_a_cover_is_the_same_by_runs_as_cell_by_cell(seed, columns):
    rng = np.random.default_rng(seed)
    spans, whole = random_spans(rng), np.zeros(1500)
    for cells, share in zip(cells_of(spans), spans.share):
        whole[cells] += share
    whole = np.minimum(whole, 1).reshape(WINDOW[2:])
    part = rng.choice([0, 0.25, 1], WINDOW[2:], p=[0.05, 0.05, 0.9])
    of_part = np.divide(np.minimum(whole, part), part, np.zeros(WINDOW[2:]), where=part > 0)
    mask, km2 = rng.random(WINDOW[2:]) < 0.5, rng.random((WINDOW.height, columns))
    cover = CellCover.under(spans, WINDOW)
    for found, expected in (cover, whole), (cover.of_part(part), of_part):
        assert found.fractions() == approx(expected)
        assert found.take(np.arange(1500)) == approx(expected.ravel())
        assert found.km2([Selected(mask, km2)]) == approx([np.sum(expected * mask * km2)])
