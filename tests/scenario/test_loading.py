import pytest

from helpers import cli
from screenbench import InputError
from screenbench.runner.identity import Identities
from screenbench.scenario.bundled import bundled_scenarios
from screenbench.scenario.load import load_scenario

CLEAN = """\
replications: 3
designs:
  - name: AC
    n: 40
    d: 5000
    predictors: {kind: autoregressive, rho: 0.5}
    coefficients: {kind: fixed, values: [3, 0, 1.5]}
    noise: {kind: normal, sigma: 0.001}
screeners:
  - method: omp
  - {method: one_step, penalty: mcp, label: réduit}
"""


def load(folder, text, encoding="utf-8"):
    (folder / "s.yaml").write_bytes(text.encode(encoding))
    return load_scenario(folder / "s.yaml")


def manifest(folder, text, encoding="utf-8"):
    return Identities(load(folder, text, encoding)).manifest(folder)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("d: 5000", "d: 5e3"),
        ("d: 5000", "d: 5_000"),
        ("n: 40", "n: 040"),
        ("sigma: 0.001", "sigma: 1e-3"),
        ("method: omp", "method: OMP"),
        ("penalty: mcp", "Penalty: MCP"),
        ("method: omp", "{method: omp, criterion: ebic, folds: 5}"),
        ("kind: normal, ", ""),
        ("\n", "\r\n"),
        ("replications", "\ufeffreplications"),
        ("    n: 40\n", "    <<: &shared {n: 40, d: 7}\n"),
    ],
)
def test_other_spellings_give_the_same_scenario_and_seeds(tmp_path, old, new):
    assert manifest(tmp_path, CLEAN.replace(old, new)) == manifest(tmp_path, CLEAN)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_windows_encodings(tmp_path, encoding):
    assert manifest(tmp_path, CLEAN, encoding) == manifest(tmp_path, CLEAN)


@pytest.mark.parametrize("label", ["no", "1.10", "007", "null", "2027-01-02"])
def test_a_label_stays_as_typed(tmp_path, label):
    assert list(load(tmp_path, CLEAN.replace("réduit", label)).screeners) == ["omp", label]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("    d: 5000\n", "    d: 5000\n    n: 50\n", 6, "'n' is given twice; it is also on line 4"),
        ("replications:", "replicatons:", 1, "did you mean 'replications'"),
        ("method: omp", "method: ompp", 10, "did you mean 'omp'"),
        ("rho: 0.5", "rho: 1.5", 6, "rho should be less than 1, not 1.5"),
        ("rho: 0.5", "rho: 0,5", 6, "decimals with a point"),
        ("d: 5000", "d: 2", 7, "3 coefficients, but d is 2"),
        ("n: 40", "n: 40.5", 4, "n should be a valid integer"),
        ("n: 40", "n: 3", 4, "greater than or equal to 4"),
        ("    n: 40\n", "", 3, "missing key 'n'"),
        ("sigma: 0.001", "sigma: 1, snr: 2", 8, "only one of sigma and snr"),
        ("sigma:", "sigm:", 8, "did you mean 'sigma'"),
        ("kind: normal, sigma: 0.001", "kind: cauchy, r2: 0.5", 8, "no variance"),
        ("penalty: mcp", "penalty: mcp, concavity: 0.5", 11, "must exceed 1"),
        ("label: réduit", "label: omp", 11, "'omp' is used twice"),
        ("    n: 40\n", "    grid: {n: [40, 2]}\n", 4, "greater than or equal to 4"),
        ("    n: 40\n", "    n: 40\n    grid: {rho: [0, 0.5]}\n", 5, "like predictors.rho"),
        ("    n: 40\n", "    n: 40\n    published: {source: x, OMPP: {coverage: 1}}\n", 5, "did you mean 'omp'"),
        ("    d: 5000", "\td: 5000", 5, "it has a tab"),
        ("replications: 3", "plugins: [absent.py]", 1, "absent.py failed to load"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, old, new, line, message):
    with pytest.raises(InputError, match=f"s.yaml, line {line}: .*{message}"):
        load(tmp_path, CLEAN.replace(old, new))


def test_a_mistake_exits_with_2_before_anything_is_written(tmp_path):
    (tmp_path / "s.yaml").write_text(CLEAN.replace("omp", "ompp"))
    assert "line 10" in cli(tmp_path, "run", "s.yaml", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["s.yaml"]


def test_limits_are_named(tmp_path):
    thousand = str(list(range(4, 1004)))
    billion = CLEAN.replace("    n: 40\n", f"    grid: {{n: {thousand}, d: {thousand}, noise.sigma: {thousand}}}\n")
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{k}: &a{k} [*a{k - 1}, *a{k - 1}]\n" for k in range(1, 60))
    cases = [
        (billion, "1,000,000,000 designs.* limit of 10,000"),
        (CLEAN.replace("d: 5000", "d: 1e12"), "n × d is past the limit"),
        (CLEAN.replace("replications: 3", "replications: 1e9"), "fits is past the limit"),
        (aliases, "aliases expanded.* limit"),
        ("a: &a [*a]", "contains itself"),
        (CLEAN + "#" * 3_000_000, "limit of 2,000,000 bytes"),
        ("", "empty"),
    ]
    for text, message in cases:
        with pytest.raises(InputError, match=message):
            load(tmp_path, text)


def test_a_design_past_the_memory_is_refused(tmp_path, monkeypatch):
    import screenbench.runner.plan

    monkeypatch.setattr(screenbench.runner.plan, "available_memory", lambda: 10**9)
    (tmp_path / "s.yaml").write_text(CLEAN.replace("n: 40", "n: 40000"))
    with pytest.raises(InputError, match=r"limit of the 1\.0 GB of memory"):
        screenbench.run(tmp_path / "s.yaml", out=tmp_path / "out")


def test_a_grid_gives_every_combination_with_the_seeds_of_plain_designs(tmp_path):
    designs = manifest(
        tmp_path, CLEAN.replace("    n: 40\n", "    grid: {n: [30, 40], predictors.rho: [0, 0.5]}\n")
    ).designs
    assert [(d.spec["n"], d.spec["predictors"]["rho"]) for d in designs] == [(30, 0), (30, 0.5), (40, 0), (40, 0.5)]
    assert designs[3].name == "AC (n=40, predictors.rho=0.5)"
    assert designs[3].seed == manifest(tmp_path, CLEAN).designs[0].seed
    assert len({design.seed for design in designs}) == 4


@pytest.mark.parametrize("name", bundled_scenarios())
def test_bundled_scenarios_load_by_name(name):
    assert load_scenario(name).name.replace("-", "_").startswith(name)


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        ("replications: 3", "replications:\xa03", "no-break space", 1),
        ("    d: 5000", "\xa0\xa0\xa0\xa0d: 5000", "no-break space", 5),
        ("    n: 40", "    n:\u200940", "thin space", 4),
        ("rho: 0.5", "rho:\xa00.5", "no-break space", 6),
        ("  - name: AC", "\t- name: AC", "tab", 3),
        ("    d: 5000", "\td: 5000", "tab", 5),
        ("    d: 5000", "\t\td: 5000", "tab", 5),
    ],
)
def test_an_odd_space_is_named_and_its_line_mended(tmp_path, old, new, cause, line):
    with pytest.raises(InputError, match=f"line {line}: it has a {cause}") as caught:
        load(tmp_path, CLEAN.replace(old, new))
    assert str(caught.value).splitlines()[-1] == CLEAN.splitlines()[line - 1]


def test_an_odd_space_in_text_is_kept_and_hides_no_other_mistake(tmp_path):
    text = 'description: "note:\xa0kept"\n' + CLEAN
    assert load(tmp_path, text).description == "note:\xa0kept"
    with pytest.raises(InputError, match="unknown screener 'opm'"):
        load(tmp_path, text.replace("method: omp", "opm"))


@pytest.mark.parametrize("written", ["sis:\n      size: 5", "sis:\n    size: 5", "{sis: {size: 5}}"])
def test_parameters_under_a_screeners_name_get_the_line_as_it_should_be(tmp_path, written):
    with pytest.raises(InputError, match=r"line 10: .*write \{method: sis, size: 5\}"):
        load(tmp_path, CLEAN.replace("method: omp", written))
