import json

import pytest

from sdm_evaluator.core import EvaluatorError, Kind, Rule
from sdm_evaluator.plugin.choices import KEY, SCOPE, Band, Choices, load_choices, save_choices

# As format 1 stores them. This text must load in every later release: never edit it.
FORMAT_1 = """{"format": 1,
"suitability": ["map", 2], "validation": "sites", "presence_field": "pa",
"absences": "more", "as_background": true, "uncertainty_kind": "bounds", "draws": ["a", "b"],
"uncertainty": ["low", 1], "upper": ["high", 3], "level": 90.0, "resamples": 500, "seed": 7,
"rule": "be_sure", "required": 0.9, "fixed_threshold": 0.3405921459197998, "tolerance": 0.02,
"show_rates": true, "show_sites": false, "show_preview": false, "output_folder": "maps",
"training": "fit", "training_km": 2.5, "leave_out_near_training": true, "by_blocks": true,
"block_km": 50.0, "cluster_field": "transect", "percentile": 5.0, "cost_ratio": 4.0,
"was_fixed_beforehand": true, "compared": ["map", "other"], "group_field": "country"}"""
CHOICES = Choices(
    suitability=Band("map", 2),
    validation="sites",
    presence_field="pa",
    absences="more",
    as_background=True,
    uncertainty_kind=Kind.BOUNDS,
    draws=("a", "b"),
    uncertainty=Band("low", 1),
    upper=Band("high", 3),
    level=90,
    resamples=500,
    seed=7,
    rule=Rule.BE_SURE,
    required=0.9,
    fixed_threshold=0.3405921459197998,
    tolerance=0.02,
    show_rates=True,
    show_sites=False,
    show_preview=False,
    output_folder="maps",
    training="fit",
    training_km=2.5,
    leave_out_near_training=True,
    by_blocks=True,
    block_km=50,
    cluster_field="transect",
    percentile=5,
    cost_ratio=4,
    was_fixed_beforehand=True,
    compared=("map", "other"),
    group_field="country",
)


def test_format_1_loads_whole(project):
    project.writeEntry(SCOPE, KEY, FORMAT_1)
    assert load_choices(project) == CHOICES


def test_choices_survive_the_project_file(project, tmp_path):
    save_choices(project, CHOICES)
    assert project.write(str(tmp_path / "project.qgz"))
    project.clear()
    assert load_choices(project) is None
    assert project.read(str(tmp_path / "project.qgz"))
    assert load_choices(project) == CHOICES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({"format": 99}), "newer"),
        ("{", "damaged"),
        ('{"format": 1, "rule": 3}', "damaged"),
    ],
)
def test_unreadable_choices_are_named(project, text, cause):
    project.writeEntry(SCOPE, KEY, text)
    with pytest.raises(EvaluatorError, match=cause):
        load_choices(project)
