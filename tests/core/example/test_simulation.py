"""The findings of Ruete and Leynaud's simulation, on the example's files and on other seeds."""

import json

import numpy as np
import pytest
from pytest import approx

from sdm_evaluator.core import Counts, Points, all_bands, evaluate
from sdm_evaluator.core.example.files import write_example
from sdm_evaluator.core.example.simulation import simulate


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return write_example(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="module")
def models(example):
    features = json.loads(example.sites.read_text())["features"]
    points = Points(*np.transpose([each["geometry"]["coordinates"] for each in features]))
    labels = [each["properties"]["present"] for each in features]
    return {n: evaluate(path, points, labels) for n, path in enumerate(example.models, start=1)}


def test_the_sites_are_94_presences_and_906_absences(models):
    assert (models[1].counts.n_presences, models[1].counts.n_absences) == (94, 906)


def test_auc_singles_out_only_model_4(models):
    assert [number for number, result in models.items() if result.auc < 0.9] == [4]
    assert models[5].auc == approx(0.92, abs=0.01)


def test_models_1_and_3_are_perfect_at_different_thresholds(models):
    assert (models[1].max_tss, models[3].max_tss) == (1, 1)
    assert models[1].t_star == approx(0.8, abs=0.01)
    assert models[3].t_star == approx(0.48, abs=0.01)


def test_tss_collapses_above_t_star_in_the_accurate_models(models):
    for number in (1, 2, 3):
        assert models[number].at(models[number].t_star * 1.15).tss < models[number].max_tss - 0.4


@pytest.mark.parametrize("seed", range(10))
def test_model_5_falls_in_both_tss_and_t_star_and_model_4_is_inaccurate(seed):
    world = simulate(seed)
    best = []
    for model in world.models:
        scores = model[world.site_row.astype(int), world.site_col.astype(int)]
        counts = Counts.from_scores(scores[world.present], scores[~world.present])
        best.append((counts.tss[counts.best], counts.thresholds[counts.best]))
    assert best[4][0] < best[0][0] - 0.2
    assert best[4][1] < best[0][1] - 0.05
    assert best[3][0] < 0.5 < best[4][0]


def test_the_example_has_draws_and_says_that_it_is_simulated(example):
    assert len(all_bands(example.draws)) == 100
    for path in (example.sites, example.reserves, example.regions):
        assert "not real data" in json.loads(path.read_text())["description"]
