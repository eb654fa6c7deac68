"""What tables and the verdict say, and what they refuse to say."""

from dataclasses import replace

import pytest

from bench.errors import InputError
from bench.report.comparisons import verdict
from bench.report.methods import methods
from bench.report.options import ReportOptions
from bench.report.tables.plan import plan_tables
from bench.schema import validate
from tests.report.studies import edit_rows, scored, write_study

SKILLS = {"base": 0.4, "same": 0.4, "better": 1.8, "worse": -0.8}


def planned(folder, **suite):
    results = scored(folder, suite=suite)
    return results, {each.table.name: each for each in plan_tables(results)}


def pairs(table):
    return [(each.model.name, each.baseline.name) for each in table.comparisons]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    write_study(folder, SKILLS, images=60)
    return folder


def test_the_verdict_sorts_models_into_better_worse_and_unclear(folder):
    results, tables = planned(folder)
    said = verdict(results, tables["comparison"].comparisons)
    assert said.startswith("better is better than base in mAP50-95, by +")
    assert "worse is worse. same is within the noise. The smallest gain" in said
    column = [str(column) for column in tables["comparison"].table.columns].index("mAP50-95 (%)")
    cells = [row[column] for row in tables["comparison"].table.rows]
    assert [(cell.bold, cell.significant) for cell in cells] == [(0, 0), (0, 0), (1, 1), (0, 1)]


def test_one_seed_is_never_significant(tmp_path):
    write_study(tmp_path, SKILLS, seeds=[0], images=60)
    results, tables = planned(tmp_path)
    comparison = tables["comparison"]
    assert comparison.comparisons[1].difference.interval[0] > 0.1
    assert not any(cell.significant for each in tables.values() for row in each.table.rows for cell in row)
    assert "cannot tell architectures apart" in verdict(results, comparison.comparisons)


def test_a_table_of_thirty_rows_can_still_show_a_gain(tmp_path):
    write_study(tmp_path, {f"m{i}": 1.4 if i == 7 else 0.4 for i in range(30)}, classes=["hopper"], images=100)
    comparisons = planned(tmp_path)[1]["comparison"].comparisons
    assert [each.model.name for each in comparisons if each.significant] == ["m7"]
    assert comparisons[6].p == pytest.approx(29 * comparisons[6].difference.p)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"rows": {"base": [], "same": ["A"], "better": ["A", "B"]}}, [("same", "base"), ("better", "same")]),
        ({"rows": {"base": [], "gone": ["A"], "same": ["B"], "better": ["C"]}}, [("better", "same")]),
        ({"rows": {"base": [], "same": ["A"], "worse": [], "better": ["A"]}}, [("same", "base"), ("better", "worse")]),
        ({"rows": {"base": [], "same": "A", "worse": "B"}, "baseline": "base"}, [("same", "base"), ("worse", "base")]),
    ],
    ids=["steps", "missing step", "two chains", "one baseline"],
)
def test_what_an_ablation_step_is_tested_against(folder, table, expected):
    assert pairs(planned(folder, tables=[{"kind": "ablation", **table}])[1]["ablation"]) == expected


def test_an_ensemble_is_tested_against_its_best_member_seed_by_seed(folder):
    ensemble = {"name": "copy", "members": ["base", "better"], "method": "nms", "iou": 0.99, "weights": [0, 1]}
    table = planned(folder, ensembles=[ensemble])[1]["ensembles"]
    assert pairs(table) == [("base", "better"), ("copy", "better")]
    assert table.comparisons[1].difference.interval == pytest.approx((0, 0), abs=1e-6)


def test_a_missing_baseline_is_replaced_and_said_to_be(folder):
    comparison = planned(folder, baseline="gone")[1]["comparison"]
    assert comparison.comparisons[0].baseline.name == "base"
    assert "The baseline, gone, has no results, so base stands in for it." in comparison.table.notes


def test_reported_figures_stay_in_their_own_columns(folder):
    tables = planned(folder, reported={"source": "A paper", "models": {"same": {"map50": 0.999}}})[1]
    reported = tables.pop("reported").table
    assert [str(column) for column in reported.columns] == ["Model", "mAP50 (%): Measured", "mAP50 (%): Reported"]
    assert (reported.rows[0][2].text, reported.rows[0][2].bold) == ("99.9", False)
    assert all(cell.text != "99.9" for each in tables.values() for row in each.table.rows for cell in row)


def test_every_table_says_what_sets_its_rows_apart(tmp_path):
    write_study(tmp_path, SKILLS, seeds=[0, 1], images=12, quick=True)
    edit_rows(tmp_path, "worse", [1], status="failed", cause="NaN loss")
    results, tables = planned(tmp_path)
    for name, each in tables.items():
        notes = " ".join(each.table.notes)
        expected = ["Synthetic data", "Smoke test", "Two twins"]
        if name != "dataset":
            expected += ["ImageNet, resnet18, 78% of parameters (better)", "better: lr 0.005", "same: Its neck"]
            expected += ["Seeds differ", "worse failed with seed 1: NaN loss"]
        assert [text for text in expected if text not in notes] == [], name
    assert "trained for 20 epochs at input size 640" in methods(results)[1]


def test_the_methods_speak_of_blown_up_epochs_only_if_there_were_some(folder):
    results = scored(folder)
    assert "ranked last" not in " ".join(methods(results))
    results.models["base"].records[0].history[0].blew_up = True
    assert "above 10 times the first training loss ranked last" in " ".join(methods(results))


def test_tables_with_one_title_get_their_own_files(folder):
    tables = [{"kind": "comparison", "title": title} for title in ("../A", "a", "")]
    assert list(planned(folder, tables=tables)[1])[:4] == [
        "comparison",
        "comparison-a",
        "comparison-a-2",
        "comparison-2",
    ]


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ({"baseline": "bse"}, "baseline: the suite has no model 'bse'. Did you mean 'base'"),
        ({"ensembles": [{"name": "base", "best": 2}]}, "another row is called 'base'"),
        ({"ensembles": [{"name": "e", "best": 9}]}, "only 4 models"),
        ({"ensembles": [{"name": "e", "members": ["base", "e"]}]}, r"ensembles\[0\].members"),
        ({"ensembles": [{"name": "e", "members": ["base", "same"], "weights": [1]}]}, "one weight per member"),
        ({"tables": [{"kind": "cost", "rows": ["nope"]}]}, r"tables\[0\].rows"),
        ({"tables": [{"kind": "ablation", "rows": ["base"]}]}, "maps each row to its components"),
        ({"tables": [{"kind": "per-class", "columns": ["fps"]}]}, "A per-class table has no fps"),
        ({"reported": {"source": "x", "models": {"base": {"map50": 87.6}}}}, "less than or equal to 1"),
    ],
)
def test_mistakes_in_a_suite_are_found_before_training(suite, message):
    with pytest.raises(InputError, match=message):
        validate(ReportOptions, suite, "suite.yaml").check_names(list(SKILLS))


def test_rows_of_one_trained_model_are_compared_seed_by_seed(tmp_path):
    study = write_study(tmp_path, {"base": 0.4, "other-nms": 0.4})
    for own, shared in zip(study.rows[3:], study.rows[:3], strict=True):
        edit_rows(tmp_path, own.name, [own.seed], runs=shared.runs, predictions=shared.predictions)
    [comparison] = planned(tmp_path)[1]["comparison"].comparisons
    assert comparison.difference.interval == pytest.approx((0, 0), abs=1e-6)


def test_a_table_of_timings_can_be_made_before_anything_is_timed(tmp_path):
    write_study(tmp_path, {"base": 0.4, "later": 0.4})
    edit_rows(tmp_path, "base", latency=None)
    edit_rows(tmp_path, "later", status="pending")
    table = planned(tmp_path, tables=[{"kind": "comparison", "title": "t", "columns": ["fps"]}])[1][
        "comparison-t"
    ].table
    assert [row[0].text for row in table.rows] == ["base", "later"]
    assert "Not finished yet: later (seeds 0, 1 and 2)." in table.notes


def test_a_title_names_its_files_without_repeating_their_kind(folder):
    titles = ("Counting of eggs", "Countings", "Eggs")
    _, tables = planned(folder, tables=[{"kind": "counting", "title": title} for title in titles])
    assert {"counting-of-eggs", "counting-countings", "counting-eggs"} <= set(tables)


def test_a_low_threshold_is_not_printed_as_zero(folder):
    results = scored(folder)
    runs = results.models["base"].runs
    runs[:] = [replace(run, threshold=threshold) for run, threshold in zip(runs, (0.002, 0.003, 0.35), strict=True)]
    [protocol] = [each.table for each in plan_tables(results) if each.kind == "protocol"]
    assert "0.0020–0.35" in map(str, protocol.rows[0])
