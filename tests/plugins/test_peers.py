import numpy as np
import pytest

import screenbench
from helpers import TRUE, needs_r, small_scenario, standard_problem, write
from screenbench import screen
from screenbench._base.errors import InvalidOutput


def test_scikit_learns_omp_gives_our_answer():
    X, y = standard_problem()
    theirs, ours = screen(X, y, "sklearn_omp"), screen(X, y, "omp")
    assert theirs.ranking.tolist() == ours.ranking.tolist()
    np.testing.assert_allclose(theirs.coef, ours.coef)


@pytest.mark.parametrize(
    ("method", "package"), [("sklearn_lasso_cv", "sklearn"), ("abess", "abess"), ("skglm", "skglm")]
)
def test_python_peers_estimate_the_true_coefficients(method, package):
    pytest.importorskip(package)
    X, y = standard_problem()
    np.testing.assert_allclose(screen(X * 10, y * 100, method).coef[TRUE], [30, -30, 20], rtol=0.2)


@needs_r
@pytest.mark.parametrize(
    "body",
    ["order(-abs(crossprod(X, y)))[1:k]", "rank(-abs(cor(X, y))) <= k", "list(support = order(-abs(cor(X, y)))[1:k])"],
)
def test_an_r_function_gets_the_data_and_counts_from_one(tmp_path, body):
    script = write(
        tmp_path / "f.R", f"screen <- function(X, y, k, text) {{ print(text); stopifnot(nchar(text) == 9); {body} }}"
    )
    X, y = standard_problem()
    selection = screen(X, y, "r", script=script, args={"k": 7, "text": '"); q() \\'})
    assert selection.support.tolist() == screen(X, y, "sis", size=7).support.tolist()


@needs_r
@pytest.mark.parametrize("answer", ["c(0, 1)", "0.5", "NULL"])
def test_bad_r_output_is_described_in_rs_terms(tmp_path, answer):
    with pytest.raises(InvalidOutput, match="the R function returned"):
        screen(*standard_problem(), "r", script=write(tmp_path / "f.R", f"screen <- function(X, y) {answer}"))


@pytest.mark.slow
@needs_r
def test_glmnet_and_faulty_r_code_run_beside_the_built_ins(tmp_path):
    write(tmp_path / "helper.R", "size <- 2")
    code = """
        Sys.sleep(1)
        source(paste0("hel", "per.R"))
        stops <- function(X, y) if (y[1] > 0) stop("no convergence here") else seq_len(size)
        quits <- function(X, y) if (y[1] > 0) quit(status = 5) else sample(ncol(X), 2)
    """
    script = write(tmp_path / "f.R", code)
    screeners = [
        "glmnet",
        "omp",
        *({"method": "r", "script": script, "function": f, "label": f} for f in ("stops", "quits")),
    ]
    fits = screenbench.run(small_scenario(screeners), out=tmp_path / "out", jobs=1).fits.set_index("screener")
    assert (fits.loc["glmnet", "coverage"] == 100).all()
    assert set(fits.loc["stops", "message"]) == {"", "RError: no convergence here"}
    assert set(fits.loc["quits", "message"]) == {"", "RError: R ended with status 5"}
    assert fits.loc["stops", "status"].tolist() == fits.loc["quits", "status"].tolist()

    write(tmp_path / "helper.R", "size <- 3")
    again = screenbench.run(small_scenario(screeners[2:3]), out=tmp_path / "out", jobs=1)
    assert set(again.fits["support"]) == {"", "0 1 2"}


@needs_r
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_an_r_script_with_accents_runs_in_any_locale(tmp_path, monkeypatch, locale, encoding):
    monkeypatch.setenv("LC_ALL", locale)
    write(tmp_path / "helper.R", "# Bühlmann\nk <- 2")
    code = '# Bühlmann\nsource("helper.R")\nscreen <- function(X, y, name) k + (name == "Sørlie")\n'
    (tmp_path / "f.R").write_text(code, encoding=encoding)
    assert screen(*standard_problem(), "r", script=tmp_path / "f.R", args={"name": "Sørlie"}).support.tolist() == [2]


@needs_r
def test_arguments_reach_r_whole(tmp_path):
    code = """
        screen <- function(X, y, gaps, words, array, nothing) {
          stopifnot(identical(gaps, c(1, NA, 3)), identical(words, c("a", NA)))
          stopifnot(identical(array, c(4, 5)), is.null(nothing))
          1
        }
    """
    args = {"gaps": [1, None, 3], "words": ["a", None], "array": np.array([4, 5]), "nothing": None}
    assert screen(*standard_problem(), "r", script=write(tmp_path / "f.R", code), args=args).support.tolist() == [0]


@needs_r
def test_a_script_may_reuse_the_names_of_rs_own_functions(tmp_path):
    script = write(tmp_path / "f.R", "scan <- union <- readLines <- function(X, y) 3")
    assert screen(*standard_problem(), "r", script=script, function="scan").support.tolist() == [2]
