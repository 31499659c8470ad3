import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from sdm_evaluator.core import Counts, EvaluatorError, Goal
from sdm_evaluator.core.rules import choose_threshold


def counts_of(presences, absences):
    return Counts.from_scores(np.float32(presences), np.float32(absences))


def random_sample(seed):
    """Rounded, so that scores tie within and between the classes."""
    random = np.random.default_rng(seed)
    presences = random.normal(random.uniform(-1, 2), 1, random.integers(1, 40))
    absences = random.normal(0, 1, random.integers(1, 80))
    return [np.float32(each.round(seed % 3)) for each in (presences, absences)]


@pytest.mark.parametrize("seed", range(40))
def test_statistics_agree_with_scikit_learn(seed):
    presences, absences = random_sample(seed)
    counts, scores = counts_of(presences, absences), np.concatenate([presences, absences])
    truth = np.arange(scores.size) < presences.size
    fpr, tpr, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert counts.auc == approx(metrics.roc_auc_score(truth, scores))
    assert counts.tss == approx((tpr - fpr)[:0:-1])
    for threshold in (-9, 0.05, counts.thresholds[counts.best], 9):
        matrix, predicted = counts.at(threshold), scores >= threshold
        expected = metrics.confusion_matrix(truth, predicted).ravel().tolist()
        assert [matrix.tn, matrix.fp, matrix.fn, matrix.tp] == expected
        assert matrix.kappa == approx(metrics.cohen_kappa_score(truth, predicted))


@pytest.mark.parametrize("seed", range(40))
def test_goals_agree_with_a_search(seed):
    presences, absences = random_sample(seed)
    counts, required = counts_of(presences, absences), (0.5, 0.8, 0.95, 1.0)[seed % 4]
    scores = np.unique(np.concatenate([presences, absences]))
    keeping = [t for t in scores if np.mean(presences >= t) >= required]
    reaching = [t for t in scores if np.mean(absences < t) >= required]
    assert choose_threshold(counts, Goal.MISS_FEW, required).threshold == max(keeping)
    sure = choose_threshold(counts, Goal.BE_SURE, required).threshold
    assert sure == min(reaching, default=np.nextafter(scores[-1], np.float32(np.inf)))
    assert counts.at(sure).specificity >= required


def test_a_tie_goes_to_the_lowest_threshold_even_where_floats_disagree():
    # At 2 and at 4 the TSS is 0.3, though in floats 1 + 0.3 - 1 differs from 0.7 + 0.6 - 1.
    counts = counts_of([2] * 3 + [4] * 7, [1] * 3 + [3] * 3 + [4] * 4)
    assert counts.thresholds[counts.best] == 2
    assert counts.tied_with_best().tolist() == [4]


def test_an_inverted_map_is_not_flipped():
    counts = counts_of([1, 2], [3, 4])
    assert counts.auc == 0
    assert counts.tss[counts.best] == 0


def test_the_near_optimal_range_stops_at_the_first_dip():
    counts = counts_of([2] * 5 + [4] + [5] * 4, [1] * 5 + [3] * 4 + [6])
    assert counts.tss == approx([0, 0.5, 0, 0.4, 0.3, -0.1])
    low, high = counts.near_optimal(0.1)
    assert (low, high) == (approx(1), 2)
    assert counts.at(low).tss == 0.5
    assert counts.near_optimal(0.5) == (1, 5)


def test_a_float32_score_passes_the_decimal_it_shows():
    assert float(np.float32(0.7)) < 0.7
    assert counts_of([0.7], [0.1]).at(0.7).tp == 1


def test_one_site_in_a_class_gives_no_auc_interval():
    assert counts_of([2], [1, 3]).auc_interval() is None


def test_a_percentage_is_refused_as_a_required_share():
    with pytest.raises(EvaluatorError, match="from 0 to 1"):
        choose_threshold(counts_of([2], [1]), Goal.MISS_FEW, 95)
