"""Files that R itself writes."""

import subprocess

import numpy as np
import pandas as pd
import pytest

from helpers import needs_r, shared_file
from screenbench import InputError
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

pytestmark = needs_r
X, Y = np.arange(1, 61).reshape(5, 12).T ** 2 % 31, np.arange(1, 13) / 4
SCRIPT = """
library(Matrix); library(survival)
x <- matrix((1:60)^2 %% 31, 12, dimnames = list(paste0("s", 1:12), c("é", "b", "b", "d", "e")))
y <- (1:12) / 4
named <- setNames(y, rownames(x))[12:1]
frame <- data.frame(y, x, check.names = FALSE)
samples <- data.frame(y, group = factor(rep(c(3, 1, 2), 4)), row.names = rownames(x))[12:1, ]
save_each <- function(...) for (name in names(list(...))) saveRDS(list(...)[[name]], paste0(name, ".rds"))
save_each(
  frame = frame, matrix = cbind(y, x), list = list(x = x, y = y), named = list(x = x, y = named),
  spectra = data.frame(y, x = I(x)), sparse = list(x = Matrix(x, sparse = TRUE), y = y),
  described = list(x = x, samples = samples), turned = list(x = t(x), samples = samples),
  keyed = list(x = x, samples = data.frame(id = rownames(samples), y = samples$y)),
  integers = list(x = `mode<-`(x, "integer"), y = cbind(y)), alone = x, vector = named, samples = samples,
  bare = list(x = unname(x), y = y), gaps = list(x = replace(`mode<-`(x, "integer"), 2, NA), y = y),
  survival = list(x = x, y = Surv(y, rep(0:1, 6))), fun = sum,
  bioconductor = setClass("ExpressionSet", representation(a = "numeric"))(a = 1)
)
tibble <- data.frame(id = rownames(x), x, row.names = NULL, check.names = FALSE)
clinical <- data.frame(id = names(named), y = unname(named))
bits <- function(v) structure(sapply(v, function(k) readBin(writeBin(c(k, 0L), raw()), "double")), class = "integer64")
save_each(
  tibbles = list(x = tibble, clinical = clinical), tibble = list(x = tibble, y = named),
  sorted = list(x = tibble[c(2, 1, 3:12), ][c(2, 1, 3:12), ], clinical = clinical[order(clinical$y %% 1), ]),
  stale = list(x = frame, y = rev(y)), tapply = list(x = x, y = tapply(named, names(named), mean)),
  unnamed = list(x = x, samples = data.frame(y)), short = list(x = x, y = named[-1]),
  genes = list(x = data.frame(gene = colnames(x), t(x), row.names = NULL), clinical = clinical),
  strangers = list(x = as.matrix(tibble[12:1, -1]), clinical = clinical[12:1, ]),
  numbers = cbind(id = 101:112, y, `rownames<-`(x, NULL)), components = data.frame(y, x, PC = I(x[, 1:3])),
  classes = `$<-`(data.frame(y, day = as.Date("2020-01-31") + 1:12 %% 3), "big", bits(1:12 %% 5L))
)
write.csv(setNames(tibble, c("mouse", colnames(x)))[-3, ], "left.csv")
write.csv(setNames(clinical, c("mouse", "y"))[-10, ], "right.csv")
saveRDS(frame, "old.rds", version = 2, compress = "xz")
helper <- function(z) z
counts <- table(1:2, 1:2)
nested <- data.frame(a = 1:2, b = I(list(1, 2:3)))
save(x, y, helper, counts, nested, file = "workspace.RData")
other <- list(x = -x, y = y)
save(x, y, other, file = "two.rda", compress = "bzip2")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    (folder / "write.R").write_text(SCRIPT.replace("é", "\\u00e9"))
    subprocess.run(["Rscript", "write.R"], cwd=folder, check=True)
    return folder


def read(path, response="y", event=None, second=None, **options):
    dataset = read_dataset(path, Outcome(response, event), Options(**options), response_file=second)
    table, rows, columns = dataset.features.table, dataset.features.rows, dataset.features.columns
    ids = table.row_labels and [table.row_labels[row] for row in rows]
    return pd.DataFrame(table.matrix.array[np.ix_(rows, columns)], ids, np.take(table.names, columns)), dataset.response


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"{name}.rds", {}) for name in ("frame", "matrix", "list", "named", "spectra", "sparse", "described")),
        *((f"{name}.rds", {}) for name in ("keyed", "integers", "old")),
        *((f"{name}.rds", {"sheet": "x"}) for name in ("tibbles", "tibble", "sorted", "stale", "tapply", "unnamed")),
        ("turned.rds", {"transpose": True}),
        ("genes.rds", {"transpose": True, "sheet": "x"}),
        ("workspace.RData", {"sheet": "x"}),
        ("two.rda", {"sheet": "x"}),
    ],
)
def test_each_way_that_r_holds_a_table_and_its_response(folder, name, options):
    table, response = read(folder / name, **options)
    np.testing.assert_array_equal(np.column_stack([table, response.values]), np.column_stack([X, Y]))
    assert (table.index[1], table.columns.tolist()) == ("s2", ["é", "b", "b (2)", "d", "e"])


@pytest.mark.parametrize("second", ["vector.rds", "samples.rds"])
def test_a_response_in_a_second_file_is_joined_by_its_names(folder, second):
    np.testing.assert_array_equal(read(folder / "alone.rds", second=folder / second)[1].values, Y)


def test_the_row_numbers_that_r_leaves_after_subsetting_give_way_to_real_ids(folder):
    table, response = read(folder / "left.csv", second=folder / "right.csv")
    np.testing.assert_array_equal(np.column_stack([table, response.values]), np.delete(np.column_stack([X, Y]), 2, 0))


def test_columns_of_other_kinds(folder):
    np.testing.assert_array_equal(read(folder / "numbers.rds", id="id")[0], X)
    np.testing.assert_array_equal(read(folder / "components.rds")[0], np.column_stack([X, X[:, :3]]))
    assert read(folder / "classes.rds", drop=("day",))[0]["big"].tolist() == [k % 5 for k in range(1, 13)]


def test_factors_survival_objects_gaps_and_missing_names(folder):
    assert read(folder / "described.rds", "group")[1].values.tolist() == [2, 0, 1] * 4
    assert read(folder / "survival.rds", "y.time", "y.status")[1].values.T.tolist() == [Y.tolist(), [0, 1] * 6]
    np.testing.assert_array_equal(read(folder / "gaps.rds", missing="drop")[0], np.delete(X, 1, axis=0))
    assert read(folder / "bare.rds")[0].columns[0] == "V1"
    for name in ("other", "other$x"):
        np.testing.assert_array_equal(read(folder / "two.rda", sheet=name)[0], -X)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("two.rda", {}, "'x', 'other/x'; choose one with --sheet"),
        ("two.rda", {"sheet": "others"}, "did you mean 'other"),
        ("turned.rds", {}, "try with --transpose"),
        ("strangers.rds", {"sheet": "x"}, "'y' is in the object 'clinical', whose 12 rows cannot be matched"),
        ("short.rds", {}, "sample 's12'.*--missing drop"),
        ("classes.rds", {}, "holds text.*2020-02-01"),
        ("fun.rds", {}, "no matrix or data frame"),
        ("bioconductor.rds", {}, "class ExpressionSet.*saveRDS.*exprs"),
    ],
)
def test_what_cannot_be_read_names_the_cause(folder, name, options, message):
    with pytest.raises(InputError, match=message):
        read(folder / name, **options)


@pytest.mark.parametrize("name", ["frame.rds", "old.rds", "two.rda", "write.R"])
def test_a_file_that_is_cut_short_or_not_rs(folder, tmp_path, name):
    (tmp_path / "cut.rds").write_bytes((folder / name).read_bytes()[:-40])
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path / "cut.rds")


def test_the_real_file_equals_its_csv():
    (table, response), (text, same) = (
        read(shared_file(n), "time", "status") for n in ("r/sorlie.rda", "sorlie.csv.gz")
    )
    np.testing.assert_allclose(np.column_stack([table, response.values]), np.column_stack([text, same.values]), 1e-6)
