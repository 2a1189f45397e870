"""`--groups` and `--test`, from files."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed

from helpers import cli, needs_r, shared_file, standard_problem
from screenbench import InputError
from screenbench.tables.dataset import read_dataset
from screenbench.tables.new_samples import read_new_samples
from screenbench.tables.options import Options, Outcome

X, Y = standard_problem(d=40)
TABLE = pd.DataFrame(X, pd.Index([f"s{k}" for k in range(60)], name="id")).add_prefix("g")
TABLE = TABLE.assign(y=Y, sex=["f", "m"] * 30, site=["a", "b", "c"] * 20, age=np.arange(60) % 7 + 0.5)


def read_both(folder, new, data=TABLE, outcome=None, second=None, **options):
    data.to_csv(folder / "data.csv")
    new.to_csv(folder / "new.csv")
    outcome, options = outcome or Outcome("y"), Options(**options)
    dataset = read_dataset(folder / "data.csv", outcome, options, response_file=second, keep=["site", "age"])
    return dataset, read_new_samples(folder / "new.csv", dataset, outcome, options, second)


def used(dataset, values):
    return values[:, [*dataset.features.columns, *dataset.keep]]


@pytest.mark.parametrize("rows", [[7], [1, 3, 5], [2, 5, 8, 11], list(range(60))])
def test_any_few_of_the_datas_own_rows_are_coded_as_they_were(tmp_path, rows):
    data = TABLE.assign(y=np.array(["low", "mid", "high"])[np.digitize(Y, [-1, 1])])
    dataset, new = read_both(tmp_path, data.iloc[rows, ::-1].assign(note="x y"), data)
    np.testing.assert_array_equal(used(dataset, new.values), used(dataset, dataset.features.table.matrix.array)[rows])
    np.testing.assert_array_equal(new.observed, dataset.response.values[rows])


def test_a_response_file_serves_both_and_may_lack_new_samples(tmp_path):
    TABLE.loc[:"s57", ["y", "site", "age"]][::-1].to_csv(tmp_path / "y.csv")
    genes = TABLE.drop(columns=["y", "site", "age", "sex"]).T
    with pytest.raises(InputError, match="sample 's58', column 'site': the value is missing"):
        read_both(tmp_path, genes.iloc[:, 50:], genes.iloc[:, :50], second=tmp_path / "y.csv")
    dataset, new = read_both(
        tmp_path, genes.iloc[:, 50:], genes.iloc[:, :50], second=tmp_path / "y.csv", missing="mean"
    )
    np.testing.assert_array_equal(new.observed, [*Y[50:58], np.nan, np.nan])
    np.testing.assert_array_equal(used(dataset, new.values)[:, :40], X[50:])


def test_a_response_file_is_not_used_for_new_samples_whose_ids_start_again(tmp_path):
    table = TABLE.set_axis(pd.Index([*range(1, 51), *range(1, 11)], name="id"))
    table[:50]["y"].to_csv(tmp_path / "y.csv")
    _, new = read_both(tmp_path, table[50:].drop(columns="y"), table[:50].drop(columns="y"), second=tmp_path / "y.csv")
    assert (new.observed, "was not used" in new.notes[0]) == (None, True)


def test_repeated_names_are_matched_only_in_files_of_one_order(tmp_path):
    data = TABLE.rename(columns={"g1": "g0"})
    dataset, new = read_both(tmp_path, data[:5], data)
    assert not np.isnan(used(dataset, new.values)).any()
    dataset, new = read_both(tmp_path, data.iloc[:5, ::-1], data)
    assert np.flatnonzero(np.isnan(used(dataset, new.values)[0])).tolist() == [0, 1]


def test_one_patients_letter_calls_and_a_test_set_with_no_event(tmp_path):
    calls = np.array(["AA", "AG", "GG"])[np.random.default_rng(0).binomial(2, 0.3, (60, 8))]
    data = (
        pd.DataFrame(calls, TABLE.index)
        .add_prefix("rs")
        .assign(y=np.exp(Y), status=[1, 2] * 30, **TABLE[["site", "age"]])
    )
    dataset, new = read_both(tmp_path, data[:1], data, Outcome("y", "status=2"))
    np.testing.assert_array_equal(used(dataset, new.values), used(dataset, dataset.features.table.matrix.array)[:1])
    assert new.observed[0, 1] == 0


@needs_r
@pytest.mark.parametrize("n", [20, 10])
def test_an_r_workspaces_response_is_not_lent_to_its_new_samples(tmp_path, n):
    code = (
        f"x = matrix(rnorm(100), 20); y = x[, 1]; xt = matrix(rnorm({5 * n}), {n}); yt = xt[, 1]; save.image('w.rda')"
    )
    subprocess.run(["Rscript", "-e", code], cwd=tmp_path, check=True)
    dataset = read_dataset(tmp_path / "w.rda", Outcome("y"), Options(sheet="x"))

    def observed(name):
        new = read_new_samples(tmp_path / "w.rda", dataset, Outcome(name), Options(sheet="xt"), None)
        return new.observed is not None and np.array_equal(new.observed, new.values[:, 0])

    assert observed("yt")
    if n == 20:
        with pytest.raises(InputError, match="name theirs with --test-response"):
            observed("y")
    else:
        assert not observed("y")


def test_gaps_get_the_datas_mean_or_lose_their_sample(tmp_path):
    gappy = TABLE[:5].assign(g3=[1, np.nan, 1, 1, 1])
    dataset, new = read_both(tmp_path, gappy, missing="mean")
    assert used(dataset, new.values)[1, 3] == pytest.approx(X[:, 3].mean())
    assert read_both(tmp_path, gappy, missing="drop")[1].ids == ["s0", "s2", "s3", "s4"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(site="d"), "line 2, sample 's0', column 'site': it has 'd', but the data had only 'a'"),
        (lambda t: t.assign(sex=1), "column 'sex': it has '1'"),
        (lambda t: t.assign(g3="high"), "column 'g3': it has 'high', but the data had numbers"),
        (lambda t: t.assign(g3=np.nan), "column 'g3': the value is missing"),
        (lambda t: t.drop(columns="age"), "every kept column"),
        (lambda t: t[["site", "age", "y"]], "none of the data's features"),
    ],
)
def test_new_samples_that_do_not_fit_name_the_cause(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_both(tmp_path, change(TABLE[:5]))


def test_genotypes_are_recounted_where_a_second_file_has_the_alleles_the_other_way(tmp_path):
    calls = np.random.default_rng(0).integers(0, 3, (12, 3)).astype(float)
    about = {"sid": ["rs1", "rs2", "rs3"], "pheno": np.arange(12) + 0.5}
    to_bed(tmp_path / "a.bed", calls, about | {"allele_1": list("AAA"), "allele_2": list("GGG")})
    to_bed(tmp_path / "b.bed", np.abs([0, 2, 0] - calls), about | {"allele_1": list("AGA"), "allele_2": list("GAC")})
    dataset = read_dataset(tmp_path / "a.bed", Outcome("PHENOTYPE"), Options())
    new = read_new_samples(tmp_path / "b.bed", dataset, Outcome("PHENOTYPE"), Options(), None)
    np.testing.assert_array_equal(new.values, calls * [1, 1, np.nan])


def test_the_command_predicts_with_the_models_that_it_writes(tmp_path):
    TABLE[:45].to_csv(tmp_path / "data.csv")
    options = "screen", "data.csv", "--response", "y", "--keep", "age", "--drop", "site", "--test", "new.csv"
    options += "--method", "omp", "--subsamples", 0, "--out", "out"
    TABLE[44:].drop(columns="site").to_csv(tmp_path / "new.csv")
    said = " ".join(cli(tmp_path, *options).stdout.split())
    assert "On 16 new samples, selected features predict clearly better" in said
    assert "But 1 of them" in said
    model = pd.read_csv(tmp_path / "out/models.csv", index_col="term")["coefficient"]
    expected = TABLE[44:].assign(**{"(intercept)": 1})[model.index] @ model
    rmse = pd.read_csv(tmp_path / "out/performance.csv").query("source == 'test' and metric == 'rmse'")["value"].iloc[0]
    assert rmse == pytest.approx(np.square(expected - Y[44:]).mean() ** 0.5)

    TABLE[44:][model.index[1:]].to_csv(tmp_path / "new.csv")
    assert "Predicted 16 new samples" in cli(tmp_path, *options).stdout
    predictions = pd.read_csv(tmp_path / "out/predictions.csv", index_col="sample").query("method == 'omp'")
    np.testing.assert_allclose(predictions["prediction"][expected.index], expected)


@pytest.mark.parametrize("options", [{}, {"id": "subject"}])
@pytest.mark.parametrize("in_second_file", [False, True])
def test_repeated_names_can_be_the_groups(tmp_path, options, in_second_file):
    table = TABLE.iloc[:, :41].rename_axis("subject")
    table.iloc[:, : 40 + (not in_second_file)].iloc[np.arange(120) // 2].to_csv(tmp_path / "t.csv")
    table["y"][::-1].to_csv(tmp_path / "y.csv")
    second = tmp_path / "y.csv" if in_second_file else None
    with pytest.raises(InputError, match=r"'s0' is repeated.*give --groups subject"):
        read_dataset(tmp_path / "t.csv", Outcome("y"), Options(**options), response_file=second)
    dataset = read_dataset(tmp_path / "t.csv", Outcome("y", groups="Subject"), Options(**options), response_file=second)
    assert (len(dataset.features.columns), dataset.group_labels[:3]) == (40, ["s0", "s0", "s1"])
    np.testing.assert_array_equal(dataset.response.values, Y.repeat(2))


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("site", "there are 3; use --keep-levels"),
        ("y", "both the response and"),
        ("cage", "'s1', column 'cage': the group is missing"),
    ],
)
def test_unusable_groups_name_the_cause(tmp_path, groups, message):
    TABLE.assign(cage=[1, np.nan, *range(58)]).to_csv(tmp_path / "t.csv")
    drop = tuple({"site", "cage"} - {groups})
    with pytest.raises(InputError, match=message):
        read_dataset(tmp_path / "t.csv", Outcome("y", groups=groups), Options(drop=drop))


def test_mayonnaises_triplicates_are_never_split(tmp_path):
    options = "--response", "oil", "--family", "multinomial", "--groups", "sample", "--drop", "train", "--method", "omp"
    cli(
        tmp_path, "screen", shared_file("mayonnaise.csv.gz"), *options, "--subsamples", 0, "--splits", 0, "--out", "out"
    )
    folds = pd.read_csv(tmp_path / "out/predictions.csv").groupby("group")["fold"].nunique()
    assert (len(folds), folds.max()) == (54, 1)
