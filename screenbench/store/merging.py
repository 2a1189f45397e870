"""Copying one scenario's fits from one store into another."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from screenbench._base.errors import InputError
from screenbench.store.manifest import Manifest
from screenbench.store.record import SCRATCH, Fit, Truth
from screenbench.store.rows import COLUMNS, Row
from screenbench.store.sqlite import Store

_FIT = ("design", "screener", "replication", "run", *COLUMNS[Fit])
_TRUTH = ("design", "replication", *COLUMNS[Truth])
# A finished fit wins over a failed one, and that over one that was never tried.
_ADD_FIT = f"""
INSERT INTO fits ({", ".join(_FIT)}) VALUES ({", ".join("?" * len(_FIT))})
ON CONFLICT (design, screener, replication) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _FIT[3:])}
WHERE fits.status != 'ok' AND excluded.status != 'skipped'
"""


def difference(first: Manifest, second: Manifest) -> str:
    """Why their fits cannot be pooled, if they cannot."""
    aspects = {
        "name": lambda own: own.name,
        "seed": lambda own: own.seed,
        "time-out": lambda own: own.timeout,
        "list of designs": lambda own: [design.name for design in own.designs],
        "list of screeners": lambda own: [screener.label for screener in own.screeners],
        "number of replications": lambda own: sorted(set(map(own.replications_of, own.designs))),
        "list of plugins' metrics": lambda own: [metric.name for metric in own.plugin_metrics],
    }
    for aspect, of in aspects.items():
        if of(first) != of(second):
            return (
                f"they are of different scenarios: the {aspect} is {of(first)!r:.200} in one, and {of(second)!r:.200}"
            )
    for one, other in zip(first.designs, second.designs, strict=True):
        if one.seed != other.seed or first.replications_of(one) != second.replications_of(other):
            return f"they are of different scenarios: the design {one.name!r} has other settings, or another data file"
    for ours, theirs in zip(first.screeners, second.screeners, strict=True):
        if ours.spec != theirs.spec and ours.key != theirs.key:
            return f"they are of different scenarios: the screener {ours.label!r} has other parameters"
        if not ours.replayable and ours.key != theirs.key:
            return (
                f"the screener {ours.label!r} is a Python object, whose code cannot be compared; make it a plugin file"
            )
    pairs = zip(_versions(first).items(), _versions(second).values(), strict=True)
    if changed := [name for (name, one), other in pairs if one != other]:
        return (
            f"they ran different code, files or package versions for {', '.join(changed[:5])}. "
            "Run the outdated shards again, into empty folders"
        )
    return ""


def _versions(manifest: Manifest) -> dict[str, str]:
    return {
        **{f"the screener {screener.label!r}": screener.key for screener in manifest.screeners},
        **{f"the design {design.name!r}": design.key for design in manifest.designs},
        **{f"the metric {metric.name!r}": metric.code for metric in manifest.plugin_metrics},
    }


class Merger:
    """It leaves committing to the caller, so that a refusal half way changes nothing."""

    def __init__(self, target: Store, manifest: Manifest) -> None:
        self._target, self._manifest, self._run = target, manifest, target.connection.executemany
        self._designs = {design.key: design.name for design in manifest.designs}
        self._screeners = {screener.key for screener in manifest.screeners}
        self._runs = {json.dumps(asdict(run)): number for number, run in target.runs().items()}
        target.set_manifest(manifest)

    def add(self, source: Store) -> None:
        self._add_inputs(source)
        for design, replication, *row in self._rows(source, "truths", _TRUTH):
            if not self._target.add_truth(design, replication, tuple(row)):
                raise InputError(
                    f"its data for the design {self._designs[design]!r}, replication {replication}, differ"
                )
        numbers = {}
        for number, run in source.runs().items():
            numbers[number] = self._runs.setdefault(json.dumps(asdict(run)), max(self._runs.values(), default=0) + 1)
            self._target.describe_run(numbers[number], run)
        values = list(self._rows(source, "plugin_metrics", ("design", "screener", "replication", "metric", "value")))
        self._run(
            "REPLACE INTO plugin_metrics (design, screener, replication, metric, value) VALUES (?, ?, ?, ?, ?)", values
        )
        # Plugins' metrics are computed when a run ends, and a fit without them would silently drop out of their means.
        measured = {row[:3] for row in values} if self._manifest.plugin_metrics else None
        fits = (row for row in self._rows(source, "fits", _FIT) if row[1] in self._screeners)
        whole = (row for row in fits if measured is None or row[4] != "ok" or row[:3] in measured)
        self._run(_ADD_FIT, ((*row[:3], numbers[row[3]], *row[4:]) for row in whole))

    def _rows(self, source: Store, table: str, columns: tuple[str, ...]) -> Iterator[Row]:
        return (
            row
            for row in source.connection.execute(f"SELECT {', '.join(columns)} FROM {table}")
            if row[0] in self._designs
        )

    def _add_inputs(self, source: Store) -> None:
        for key in (key for [key] in source.connection.execute("SELECT DISTINCT key FROM inputs").fetchall()):
            if key not in self._designs and key not in self._screeners:
                continue
            known = {
                (item.kind, beside or item.name): item.version for item, beside in self._target.inputs(key).items()
            }
            for item, beside in source.inputs(key).items():
                version = known.get((item.kind, beside or item.name))
                if version is None:
                    self._target.add_input(key, item, beside)
                elif version != item.version and SCRATCH not in (version, item.version) and not item.made:
                    raise InputError(f"its fits read another version of {beside or item.name}")
