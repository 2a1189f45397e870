"""Count matrices and their like, as their tools write them."""

import numpy as np
import pandas as pd
import pytest

from screenbench import InputError
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

rng = np.random.default_rng(0)
SAMPLES = [f"S{k:02}" for k in range(1, 13)]
COUNTS = pd.DataFrame(rng.integers(0, 2000, (20, 12)), pd.Index([f"G{k}" for k in range(20)], name="gene"), SAMPLES)
RESPONSE = pd.DataFrame({"sample": SAMPLES, "y": rng.standard_normal(12)})


def read(folder, table, response=RESPONSE, **options):
    table.to_csv(folder / "t.tsv", sep="\t")
    response[::-1].to_csv(folder / "r.csv", index=False)
    return read_dataset(folder / "t.tsv", Outcome("y"), Options(**options), response_file=folder / "r.csv")


def names(dataset):
    return [dataset.features.table.names[j] for j in dataset.features.columns]


def assert_holds(dataset, counts):
    features = dataset.features
    np.testing.assert_array_equal(features.table.matrix.array[np.ix_(features.rows, features.columns)], counts.T)
    np.testing.assert_allclose(dataset.response.values, RESPONSE["y"])


@pytest.mark.parametrize("in_rows", [True, False])
@pytest.mark.parametrize(
    "totals",
    [
        ["__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"],
        ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"],
        ["X__no_feature", "X__ambiguous"],
        ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"],
    ],
)
def test_a_counters_summaries_are_left_out_and_counted(tmp_path, totals, in_rows):
    summaries = pd.DataFrame(rng.integers(0, 10**6, (len(totals), 12)), totals, SAMPLES)
    table = pd.concat([summaries, COUNTS] if totals[0].startswith("N_") else [COUNTS, summaries])
    dataset = read(tmp_path, table if in_rows else table.T, transpose=in_rows)
    assert_holds(dataset, COUNTS)
    assert f"read counter's summaries: {len(totals)}" in " ".join(dataset.notes)


@pytest.mark.parametrize("strands", [["-"], ["+", "-", "-"], ["+;+", "-", "."]])
def test_featurecounts_annotations_are_no_samples(tmp_path, strands):
    places = {"Chr": 1, "Start": range(20), "End": range(700, 720), "Strand": np.resize(strands, 20), "Length": 600}
    table = pd.DataFrame(places, COUNTS.index.rename("Geneid")).join(COUNTS)
    assert_holds(read(tmp_path, table, transpose=True), COUNTS)


@pytest.mark.parametrize("in_rows", [True, False])
def test_repeated_feature_names_are_made_distinct_and_dropped_together(tmp_path, in_rows):
    table = COUNTS.rename(index={"G1": "1-Mar", "G2": "1-Mar (2)", "G5": "1-Mar", "G9": "1-Mar"})
    dataset = read(tmp_path, table if in_rows else table.T, transpose=in_rows)
    assert_holds(dataset, COUNTS)
    assert [name for name in names(dataset) if "Mar" in name] == ["1-Mar", "1-Mar (2)", "1-Mar (3)", "1-Mar (4)"]
    assert "Repeated feature names were numbered: 2" in " ".join(dataset.notes)
    dropped = read(tmp_path, table if in_rows else table.T, transpose=in_rows, drop=("1-Mar",))
    assert_holds(dropped, COUNTS.drop(["G1", "G5", "G9"]))


def test_no_copy_of_the_response_is_left_among_the_features(tmp_path):
    dataset = read(tmp_path, COUNTS.rename(index={"G1": "y", "G2": "y"}), transpose=True)
    assert_holds(dataset, COUNTS.drop(["G1", "G2"]))


@pytest.mark.parametrize("label", ["gene", "#OTU ID", None])
def test_features_are_in_rows_where_the_responses_ids_name_the_columns(tmp_path, label):
    table = COUNTS.rename_axis(label).assign(taxonomy="k__Bacteria; p__Firmicutes")
    dataset = read(tmp_path, table.set_axis(pd.Index(range(74000, 74020), name=label)) if label == "#OTU ID" else table)
    assert_holds(dataset, COUNTS)
    assert "sample IDs are the data's column names" in " ".join(dataset.notes)


def test_numbered_features_are_not_taken_for_numbered_samples(tmp_path):
    table = COUNTS.T.iloc[:, :12].set_axis(range(101, 113), axis=1).set_axis(pd.Index(range(101, 113), name="id"))
    assert_holds(read(tmp_path, table, RESPONSE.assign(sample=range(101, 113))), COUNTS[:12])
    by_age = RESPONSE.assign(age=range(101, 113))
    assert_holds(read(tmp_path, table.set_axis(pd.Index(SAMPLES, name="id")), by_age), COUNTS[:12])


@pytest.mark.parametrize("form", ["aligned/{}.sorted.bam", "LFQ intensity {}", "{}-01", "{}_L001"])
def test_ids_that_do_not_match_are_shown_from_both_sides_with_the_likely_mend(tmp_path, form):
    with pytest.raises(InputError, match="column 'sample' has 'S12', 'S11'") as caught:
        read(tmp_path, COUNTS.rename(columns=form.format), transpose=True)
    assert f"{form.format('S12')!r} may be 'S12'" in str(caught.value)
