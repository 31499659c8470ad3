"""Ways to choose a threshold. Each reads the table of counts, never the map."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..feedback import EvaluatorError
from ..translation import N_, _
from .counts import Counts, just_above

# So that 19 of 20 meets a required 0.95, however each was rounded.
ROUNDING = 1e-12


class Rule(Enum):
    """A way to choose a threshold; docs/methods.md defines each.

    Projects store the values, and Processing models the positions, so new rules go at the end.
    """

    BALANCED = "balanced"
    MISS_FEW = "miss_few"
    BE_SURE = "be_sure"
    EQUAL_RATES = "equal_rates"
    MAX_KAPPA = "max_kappa"
    MAX_ACCURACY = "max_accuracy"
    MAX_SORENSEN = "max_sorensen"
    ROC_CORNER = "roc_corner"
    EQUAL_PREVALENCE = "equal_prevalence"
    PREVALENCE = "prevalence"
    MEAN = "mean"
    MINIMUM_PRESENCE = "minimum_presence"
    PERCENTILE_PRESENCE = "percentile_presence"
    LEAST_COST = "least_cost"
    HALF = "half"


class RuleText(NamedTuple):
    """A rule's words, each to be translated where it is shown."""

    name: str
    advice: str
    with_settings: str = ""
    """The name with its settings: a template over `Criterion`'s fields and the scale's `top`."""


GOALS = (Rule.BALANCED, Rule.MISS_FEW, Rule.BE_SURE)
NEED_SCALE = {Rule.PREVALENCE, Rule.HALF}
NEED_ABSENCES = {
    Rule.MAX_KAPPA,
    Rule.MAX_ACCURACY,
    Rule.MAX_SORENSEN,
    Rule.EQUAL_PREVALENCE,
    Rule.PREVALENCE,
    Rule.LEAST_COST,
}
FIXED_VALUE = N_("Fixed value")
# Training presences set these rules, which then go by these names.
TRAINING_RULES = {
    Rule.MINIMUM_PRESENCE: N_("Minimum training presence"),
    Rule.PERCENTILE_PRESENCE: N_("Percentile training presence ({percentile:g}%)"),
}
RULE_TEXTS = {
    Rule.BALANCED: RuleText(
        N_("Balanced"), N_("When both errors matter alike."), N_("Balanced (maximum TSS)")
    ),
    Rule.MISS_FEW: RuleText(
        N_("Miss few presences"),
        N_("For surveys, impact assessment and invasive species."),
        N_("Miss few presences (sensitivity ≥ {required:g})"),
    ),
    Rule.BE_SURE: RuleText(
        N_("Be sure where it is"),
        N_("For costly action, such as a reserve or a release."),
        N_("Be sure where it is (specificity ≥ {required:g})"),
    ),
    Rule.EQUAL_RATES: RuleText(
        N_("Sensitivity = specificity"), N_("To make both error rates equal.")
    ),
    Rule.MAX_KAPPA: RuleText(
        N_("Maximum kappa"), N_("To match older studies; it follows prevalence.")
    ),
    Rule.MAX_ACCURACY: RuleText(
        N_("Maximum accuracy"), N_("Only for common species; it misses rare ones.")
    ),
    Rule.MAX_SORENSEN: RuleText(
        N_("Maximum Sørensen"), N_("When easy absences would flatter the map.")
    ),
    Rule.ROC_CORNER: RuleText(
        N_("Nearest the ROC corner"), N_("Like Balanced, but avoids one large error.")
    ),
    Rule.EQUAL_PREVALENCE: RuleText(
        N_("Predicted = observed prevalence"), N_("To estimate range size from a random survey.")
    ),
    Rule.PREVALENCE: RuleText(
        N_("Threshold = prevalence"),
        N_("For calibrated probabilities."),
        N_("Threshold = prevalence (on a scale of 0 to {top:g})"),
    ),
    Rule.MEAN: RuleText(N_("Mean prediction"), N_("When the labels themselves are in doubt.")),
    Rule.MINIMUM_PRESENCE: RuleText(
        N_("Minimum presence"), N_("For a few records that are all reliable.")
    ),
    Rule.PERCENTILE_PRESENCE: RuleText(
        N_("Percentile presence"),
        N_("When some records may be strays or errors."),
        N_("Percentile presence ({percentile:g}%)"),
    ),
    Rule.LEAST_COST: RuleText(
        N_("Least cost"),
        N_("When the two errors have known costs."),
        N_("Least cost (one omission costs {cost_ratio:g} commissions)"),
    ),
    Rule.HALF: RuleText(
        N_("The habitual 0.5"),
        N_("Seldom right; here to show what it costs."),
        N_("The habitual 0.5 (half of 0 to {top:g})"),
    ),
}


@dataclass(frozen=True)
class Criterion:
    """A threshold rule, with the settings that some rules take.

    Attributes
    ----------
    rule : Rule
        By default, maximum TSS.
    required : float
        The sensitivity that `Rule.MISS_FEW` keeps, or the specificity that `Rule.BE_SURE` reaches.
    percentile : float
        The percentage of presences that `Rule.PERCENTILE_PRESENCE` may miss.
    cost_ratio : float
        For `Rule.LEAST_COST`: the cost of one missed presence, in absences wrongly called suitable.

    Raises
    ------
    EvaluatorError
        If a setting is out of its range.
    """

    rule: Rule = Rule.BALANCED
    required: float = 0.95
    percentile: float = 10.0
    cost_ratio: float = 2.0

    def __post_init__(self) -> None:
        if not 0 <= self.required <= 1:
            raise EvaluatorError(_("The required sensitivity or specificity must be from 0 to 1."))
        if not 0 <= self.percentile < 100:
            raise EvaluatorError(_("The percentile must be from 0 to under 100."))
        if not 0 < self.cost_ratio < np.inf:
            raise EvaluatorError(_("The cost ratio must be above 0."))

    def text(self, top: float | None) -> str:
        """Name the rule with its settings, for a map whose scale runs to `top`."""
        return _(self._template).format(top=top, **vars(self))

    def tag(self, top: float | None) -> str:
        """Name it likewise in English, which a file's metadata keep in every language."""
        return self._template.format(top=top, **vars(self))

    @property
    def _template(self) -> str:
        return RULE_TEXTS[self.rule].with_settings or RULE_TEXTS[self.rule].name


BALANCED = Criterion()


@dataclass(frozen=True)
class TrainingCriterion(Criterion):
    """A rule whose threshold the training presences have set, so that no test site moves it."""

    threshold: float = 0.0

    @property
    def _template(self) -> str:
        return TRAINING_RULES[self.rule]


def set_by_training(criterion: Criterion, training: Counts) -> Criterion:
    """Apply one of `TRAINING_RULES` to training presences, if there are any; leave other rules."""
    if criterion.rule not in TRAINING_RULES or not training.thresholds.size:
        return criterion
    threshold = float(apply_rule(criterion, training))
    return TrainingCriterion(criterion.rule, percentile=criterion.percentile, threshold=threshold)


@dataclass(frozen=True)
class Cut:
    """A threshold, and how it was chosen.

    Attributes
    ----------
    threshold : float
        In the map's units.
    rule : str
        How it was chosen, in words for people; "Fixed value" by default.
    tag : str
        The same words untranslated, for a file's metadata; `rule` by default.
    """

    threshold: float
    rule: str = ""
    tag: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tag", self.tag or self.rule or FIXED_VALUE)
        object.__setattr__(self, "rule", self.rule or _(FIXED_VALUE))


def apply_rule(criterion: Criterion, counts: Counts, top: float | None = None) -> np.ndarray:
    """Return the threshold, or one per resample, in the map's precision. Ties go to the lowest.

    `top` is the top of the map's scale, for the rules in `NEED_SCALE`.
    """
    rule, scores = criterion.rule, counts.thresholds
    if isinstance(criterion, TrainingCriterion):
        return np.full(counts.presences.shape[:-1], criterion.threshold, scores.dtype)
    sites = counts.presences + counts.absences
    if rule is Rule.MEAN:
        return (np.sum(sites * scores.astype(float), -1) / sites.sum(-1)).astype(scores.dtype)
    if rule in NEED_SCALE:
        prevalence = counts.tp[..., 0] / sites.sum(-1)
        share = prevalence if rule is Rule.PREVALENCE else np.full(np.shape(prevalence), 0.5)
        return (share * top).astype(scores.dtype)
    # A score that a resample did not draw is no candidate.
    if rule is Rule.BALANCED:
        # Such a score ties with one that was drawn, so it only has to lose the tie.
        return np.asarray(scores[np.argmax(2 * counts.scaled_tss + (sites > 0), axis=-1)])
    merit = np.where(sites > 0, _merit(criterion, counts), -np.inf)
    # If the top scores are absences, only a threshold above every site is specific enough.
    unmet = np.max(merit, axis=-1) == -np.inf
    return np.where(unmet, just_above(scores[-1]), scores[np.argmax(merit, axis=-1)])


def _merit(criterion: Criterion, counts: Counts) -> np.ndarray:
    """Return what the rule maximises: whole numbers or one ratio of them, so ties are exact."""
    rule, tp, fp = criterion.rule, counts.tp, counts.fp
    presences, absences = counts.all_presences, counts.all_absences
    fn, tn, rank = presences - tp, absences - fp, np.arange(counts.thresholds.size)
    required, strays = criterion.required - ROUNDING, presences * criterion.percentile // 100
    merits = {
        Rule.MISS_FEW: lambda: np.where(counts.sensitivity >= required, rank, -np.inf),
        Rule.BE_SURE: lambda: np.where(counts.specificity >= required, -rank, -np.inf),
        Rule.EQUAL_RATES: lambda: -np.abs(tp * absences - tn * presences),
        Rule.MAX_KAPPA: lambda: counts.scaled_tss / ((tp + fp) * absences + (fn + tn) * presences),
        Rule.MAX_ACCURACY: lambda: tp + tn,
        Rule.MAX_SORENSEN: lambda: tp / (tp + fp + presences),
        Rule.ROC_CORNER: lambda: -((fn * absences) ** 2.0) - (fp * presences) ** 2.0,
        Rule.EQUAL_PREVALENCE: lambda: -np.abs(fp - fn),
        Rule.MINIMUM_PRESENCE: lambda: np.where(fn == 0, rank, -np.inf),
        Rule.PERCENTILE_PRESENCE: lambda: np.where(fn <= strays, rank, -np.inf),
        Rule.LEAST_COST: lambda: -np.round(criterion.cost_ratio * fn + fp, 6),
    }
    return merits[rule]()
