from statistics import NormalDist

import numpy as np
import pytest
from pytest import approx

from sdm_evaluator.core import EvaluatorError, Points, evaluate, resample
from support.files import write_raster


@pytest.fixture
def evaluation_of(tmp_path):
    def make(presences, absences):
        scores = np.concatenate([presences, absences])
        path = write_raster(tmp_path / "map.tif", [scores], crs=None)
        sites = Points(np.arange(scores.size) + 0.5, np.full(scores.size, 0.5))
        return evaluate(path, sites, np.arange(scores.size) < len(presences))

    return make


def plain_bootstrap(presences, absences, random):
    """One resample, the slow and obvious way: its t*, and the TSS of that on the sites left out."""
    drawn = [random.integers(each.size, size=each.size) for each in (presences, absences)]
    p, a = presences[drawn[0]], absences[drawn[1]]
    tss = {t: np.sum(p >= t) * a.size - np.sum(a >= t) * p.size for t in np.unique([*p, *a])}
    best = max(tss, key=tss.get)
    p, a = np.delete(presences, drawn[0]), np.delete(absences, drawn[1])
    return best, np.mean(p >= best) - np.mean(a >= best)


def test_the_bootstrap_agrees_with_a_plain_one(evaluation_of):
    random = np.random.default_rng(0)
    presences, absences = random.normal(1, 1, 20).round(1), random.normal(0, 1, 40).round(1)
    result = resample(evaluation_of(presences, absences), 20_000)
    thresholds, left_out = np.transpose(
        [plain_bootstrap(presences, absences, random) for _ in range(2000)]
    )
    assert result.expected_tss == approx(left_out.mean(), abs=0.015)
    for value in np.unique(presences) + 0.01:
        assert np.mean(result.thresholds < value) == approx(np.mean(thresholds < value), abs=0.035)


def test_chance_is_the_share_of_shuffles_that_do_as_well(evaluation_of):
    # Of the 10 ways to place 2 presences among 5 sites, one separates them perfectly.
    assert resample(evaluation_of([4, 5], [1, 2, 3]), 20_000).p_chance == approx(0.1, abs=0.01)
    assert resample(evaluation_of([1, 1], [1, 1, 1]), 100).p_chance == 1


def test_a_seed_repeats_its_result(evaluation_of):
    evaluation = evaluation_of(np.arange(5, 25), np.arange(20))
    first, again, other = (resample(evaluation, 50, seed) for seed in (1, 1, 2))
    assert first.expected_tss == again.expected_tss != other.expected_tss


def test_three_perfect_presences_are_not_a_sure_thing(evaluation_of):
    low, high = resample(evaluation_of([50, 51, 52], np.arange(35))).max_tss_interval
    assert low < 0.5
    assert high == 1


def test_one_presence_is_never_left_out(evaluation_of):
    assert resample(evaluation_of([5], [1, 2]), 10).expected_tss is None


def test_the_interval_covers_the_true_maximum(evaluation_of):
    random, shift = np.random.default_rng(0), 2 * NormalDist().inv_cdf(0.8)
    intervals = [
        resample(
            evaluation_of(random.normal(shift, 1, 12), random.normal(0, 1, 132)), 100
        ).max_tss_interval
        for _ in range(200)
    ]
    assert 0.91 <= np.mean([low <= 0.6 <= high for low, high in intervals]) <= 0.99


def test_too_many_resamples_are_refused(evaluation_of):
    with pytest.raises(EvaluatorError, match="from 1 to 100,000"):
        resample(evaluation_of([2], [1]), 10**9)
