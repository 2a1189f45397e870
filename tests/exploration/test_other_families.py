import numpy as np
import pandas as pd
import pytest

import likelihoods as truth
from helpers import cli, shared_file
from screenbench import InputError, screen
from screenbench.exploration.explore import Settings, investigate
from screenbench.exploration.methods import methods_for, resolve_methods
from screenbench.families.reading import bind
from screenbench.plugins.registry import installed_registry
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

X, SURVIVAL = truth.problem("cox", n=120, d=20, strength=1.5)
FEATURES = pd.DataFrame(X).add_prefix("g")
TIMES, EVENTS = SURVIVAL[:, 0], SURVIVAL[:, 1].astype(int)


def read(folder, outcome, options=None, **columns):
    FEATURES.assign(**columns).to_csv(folder / "t.csv", index=False)
    return read_dataset(folder / "t.csv", outcome, options or Options())


@pytest.mark.parametrize(
    ("name", "spellings", "option"),
    [
        ("status", (0, 1), "status"),
        ("status", ("Alive", "dead"), "STATUS"),
        ("status", ("Living", "Deceased"), "status"),
        ("OS_STATUS", ("0:LIVING", "1:DECEASED"), "OS_STATUS"),
        ("event", (False, True), "event"),
        ("status", (1, 2), "status=2"),
        ("censored", (1, 0), "censored=0"),
        ("survival_status", (0, 1), "survival_status"),
    ],
)
def test_events_are_read_however_they_are_written(tmp_path, name, spellings, option):
    columns = {"OS_months": TIMES, name: np.array(spellings)[EVENTS]}
    dataset = read(tmp_path, Outcome("OS_months", option), **columns)
    np.testing.assert_array_equal(dataset.response.values, SURVIVAL)
    assert len(dataset.features.columns) == 20
    with pytest.raises(InputError, match=f"--event {name}.*--drop {name}"):
        read(tmp_path, Outcome("OS_months"), **columns)
    if "=" in option:
        with pytest.raises(InputError, match="say which marks an event"):
            read(tmp_path, Outcome("OS_months", name), **columns)


@pytest.mark.parametrize("name", ["survived", "survival", "is_alive", "CNSR", "relapse_free"])
def test_a_flag_whose_name_may_mean_no_event_is_asked_about_without_a_leading_answer(tmp_path, name):
    with pytest.raises(InputError, match=rf"'0' \({EVENTS.sum()}\), '1'.*--event {name}=VALUE"):
        read(tmp_path, Outcome("time", name), time=TIMES, **{name: 1 - EVENTS})


def test_a_cbioportal_clinical_file_is_read_as_published(tmp_path):
    FEATURES.rename(index="P{}".format).to_csv(tmp_path / "t.csv", index_label="id")
    top = "#Patient\tStatus\tMonths\n#STRING\tSTRING\tNUMBER\n#1\t1\t1\nPATIENT_ID\tOS_STATUS\tOS_MONTHS\n"
    times = ["[Not Available]", *TIMES[1:]]
    rows = [f"P{k}\t{'1:DECEASED' if EVENTS[k] else '0:LIVING'}\t{times[k]}\n" for k in range(120)]
    (clinical := tmp_path / "c.txt").write_text(top + "".join(rows))
    options = {"options": Options(missing="drop"), "response_file": clinical}
    dataset = read_dataset(tmp_path / "t.csv", Outcome("OS_MONTHS", "OS_STATUS"), **options)
    np.testing.assert_array_equal(dataset.response.values, SURVIVAL[1:])
    with pytest.raises(InputError, match="--event OS_STATUS; otherwise say --family gaussian"):
        read_dataset(tmp_path / "t.csv", Outcome("OS_MONTHS"), **options)


def test_only_a_time_beside_an_event_is_questioned(tmp_path):
    assert read(tmp_path, Outcome("weight"), weight=TIMES + 0.5, smoking_status=EVENTS).response.name == "gaussian"
    assert read(tmp_path, Outcome("time"), Options(drop=("status",)), time=TIMES + 0.5, status=EVENTS).notes
    assert read(tmp_path, Outcome("time", family="gaussian"), time=TIMES, status=EVENTS).response.name == "gaussian"


@pytest.mark.parametrize(
    ("outcome", "columns", "message"),
    [
        (Outcome("y"), {"y": np.arange(120) % 4}, "--family multinomial for classes"),
        (Outcome("y", family="cox"), {"y": TIMES, "event": EVENTS}, "needs --event COLUMN, such as 'event'"),
        (Outcome("status"), {"time": TIMES, "status": EVENTS}, "--response time --event status.*--drop time"),
        (Outcome("y"), {"y": TIMES + 0.5, "event": EVENTS}, "may be a survival time"),
        (Outcome("y", "e"), {"y": TIMES, "e": 0}, "no events"),
        (Outcome("y", "e=3"), {"y": TIMES, "e": EVENTS}, "no value '3'"),
        (Outcome("y", "y"), {"y": EVENTS}, "cannot be both"),
        (Outcome("y", "e"), {"y": np.where(np.arange(120) == 2, -1, TIMES), "e": EVENTS}, "line 4.*cannot be negative"),
        (Outcome("y", "e"), {"y": TIMES, "e": np.where(np.arange(120) == 2, np.nan, EVENTS)}, "line 4.*'e'.*missing"),
        (Outcome("y", family="poisson"), {"y": TIMES - 2}, "a count must be"),
    ],
)
def test_an_unusable_response_names_its_cause(tmp_path, outcome, columns, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, outcome, **columns)


def test_survival_from_a_second_file_drops_samples_with_no_event_and_the_datas_own_copy(tmp_path):
    FEATURES.assign(status=EVENTS).rename(index="s{}".format).to_csv(tmp_path / "t.csv", index_label="id")
    clinical = pd.DataFrame({"time": TIMES, "status": np.where(np.arange(120) == 0, np.nan, EVENTS)})
    clinical.rename(index="s{}".format)[::-1].to_csv(tmp_path / "c.csv", index_label="id")
    outcome, options = Outcome("time", "status"), Options(missing="drop")
    dataset = read_dataset(tmp_path / "t.csv", outcome, options, response_file=tmp_path / "c.csv")
    np.testing.assert_array_equal(dataset.response.values, SURVIVAL[1:])
    assert len(dataset.features.columns) == 20


def test_the_command_names_the_family_and_gives_its_coefficients(tmp_path):
    FEATURES.assign(time=TIMES, status=EVENTS).to_csv(tmp_path / "t.csv", index=False)
    options = "--response", "time", "--event", "status", "--ties", "breslow", "--subsamples", 2, "--folds", 3
    said = cli(tmp_path, "screen", "t.csv", *options, "--out", "cox").stdout
    assert f"The family is cox: Cox's proportional hazards, with {EVENTS.sum()} events" in said
    table = pd.read_csv(tmp_path / "cox/selected.csv").query("method == 'omp'").sort_values("feature")
    np.testing.assert_allclose(table["coefficient"], screen(X, SURVIVAL, ties="breslow").coef[:3])

    y = np.array(["<x>", "=x", "z"])[truth.problem("multinomial", n=120, d=20, strength=1.5)[1].astype(int)]
    FEATURES.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    cli(tmp_path, "screen", "t.csv", "--response", "y", "--subsamples", 0, "--folds", 2, "--out", "classes")
    table = pd.read_csv(tmp_path / "classes/selected.csv").query("method == 'omp'").sort_values("feature")
    np.testing.assert_allclose(table[[f"coefficient_{k}" for k in ("<x>", "=x", "z")]].T, screen(X, y).coef[:, :3])
    assert "<x>" not in (tmp_path / "classes/report.html").read_text()


def held_out(dataset, method, **settings):
    registry = installed_registry()
    methods = resolve_methods([method], registry, with_keep=False)
    found = investigate(dataset, methods, registry, Settings(subsamples=0, splits=0, **settings))
    measures = found.validated.measures
    return ({name: own.value for name, own in measures[label].items()} for label in (*methods, found.nothing))


def test_pooled_folds_give_noise_no_skill_and_the_empty_model_exactly_a_half(tmp_path):
    rng, found = np.random.default_rng(0), []
    for _ in range(8):
        order = rng.permutation(120)
        for outcome, name in ((Outcome("e"), "auc"), (Outcome("y", "e"), "concordance")):
            columns = {"e": EVENTS[order]} | ({"y": TIMES[order]} if outcome.event else {})
            measures, baseline = held_out(read(tmp_path, outcome, **columns), "sis", top=3, folds=7)
            assert baseline[name] == 0.5
            found.append(measures[name])
    assert np.mean(found) == pytest.approx(0.5, abs=0.05)


def test_the_cross_validated_lasso_predicts_real_survival_and_tumour_classes():
    lasso = {"method": "lasso", "criterion": "cv"}
    survival, _ = held_out(read_dataset(shared_file("sorlie.csv.gz"), Outcome("time", "status"), Options()), lasso)
    classes, _ = held_out(read_dataset(shared_file("srbct.csv.gz"), Outcome("class"), Options()), lasso)
    assert survival["concordance"] >= 0.63
    assert round(83 * classes["error_rate"]) <= 4


def test_a_lone_case_gets_no_auc(tmp_path):
    measures, _ = held_out(read(tmp_path, Outcome("y"), y=np.arange(120) == 7), "sis")
    assert np.isnan(measures["auc"])


@pytest.mark.parametrize(("n", "cap"), [(400, None), (401, 100)])
def test_scad_is_capped_only_on_a_large_survival_study(n, cap):
    family = bind(np.column_stack([np.arange(1.0, n + 1), np.ones(n)]), "cox", None)
    assert methods_for(family, {}, installed_registry(), None)["scad"].rule.max_size == cap
