import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

import screenbench
from helpers import standard_problem, write
from screenbench import InputError, screen

EXACT = {"alpha": 1e-12, "tol": 1e-12, "solver": "newton-cg"}


@pytest.mark.parametrize(
    ("family", "response", "peer"),
    [
        ("gaussian", lambda y: y, lambda X, y: LinearRegression().fit(X, y).predict),
        (
            "binomial",
            lambda y: np.where(y > 0, "sick", "fit"),
            lambda X, y: lambda new: LogisticRegression(**EXACT).fit(X, y).predict_proba(new)[:, 1],
        ),
        (
            "multinomial",
            lambda y: np.digitize(y, [-2, 2]),
            lambda X, y: LogisticRegression(**EXACT).fit(X, y).predict_proba,
        ),
        (
            "poisson",
            lambda y: np.abs(y + 9).round(),
            lambda X, y: PoissonRegressor(alpha=0, tol=1e-12).fit(X, y).predict,
        ),
    ],
)
def test_predictions_are_those_of_scikit_learns_fit_to_the_selected_columns(family, response, peer):
    X, y = standard_problem(n=200, d=50, noise=4)
    X, y = 3 * X + 1, response(y)
    found = screen(X[:150], y[:150], "sis", size=3, family=family, keep=[1])
    expected = peer(X[:150, found.support], y[:150])(X[150:, found.support])
    np.testing.assert_allclose(found.predict(X[150:]), expected, rtol=1e-4, atol=1e-6)
    assert found.effects.index.tolist() == found.support.tolist()
    assert found.effects.shape == ((4, 3) if family == "multinomial" else (4,))


def test_a_higher_risk_score_means_an_earlier_event():
    X, y = standard_problem()
    risk = screen(X, np.column_stack([np.exp(-y), np.ones(60)]), "sis", size=3).predict(X)
    assert np.corrcoef(risk, y)[0, 1] > 0.8


def test_columns_are_matched_by_name_and_only_the_selected_are_needed():
    X, y = standard_problem()
    frame = pd.DataFrame(X).add_prefix("g")
    found = pickle.loads(pickle.dumps(screen(frame, y)))
    assert found.effects.to_dict() == {f"g{j}": found.coef[j] for j in (10, 20, 30)}
    for new in (frame, frame.iloc[:, ::-1], frame[["g30", "g10", "g20"]].assign(unused=np.nan, site="north"), X):
        np.testing.assert_allclose(found.predict(new), found.intercept + X @ found.coef)
    assert screen(frame, np.ones(60)).predict(frame[:1]).tolist() == [1]
    refusals = {
        "no column 'g20'": frame.drop(columns="g20"),
        "'g20', row 0: a missing": frame.assign(g20=np.nan),
        "several columns are named 'g10'": frame.rename(columns={"g0": "g10"}),
        "299 columns, and the fitted ones had 300": X[:, 1:],
    }
    for message, new in refusals.items():
        with pytest.raises(InputError, match=message):
            found.predict(new)


def test_genotypes_that_count_the_other_allele_are_recounted(tmp_path):
    counts = np.random.default_rng(0).integers(0, 3, 30)

    def read(ref, alt, counts):
        calls = "\t".join(["0/0", "0/1", "1/1"][count] for count in counts)
        header = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + " ".join(f"s{i}" for i in range(30))
        text = f"##fileformat=VCFv4.2\n{header}\n1 5 rs1 {ref} {alt} . . . GT {calls}\n".replace(" ", "\t")
        return screenbench.read(write(tmp_path / "g.vcf", text))

    found = screen(read("A", "G", counts), counts + 0.5)
    np.testing.assert_allclose(found.predict(read("G", "A", 2 - counts)), counts + 0.5)
    with pytest.raises(InputError, match="'rs1', or other alleles"):
        found.predict(read("A", "T", counts))
