"""results.sqlite: every fit, keyed by what it depends on, so that a run can resume."""

import json
import os
import pathlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import cached_property

from screenbench._base.errors import InputError, RunError
from screenbench.store.manifest import Manifest, Provenance
from screenbench.store.migrations import EmptyStore, opened_format
from screenbench.store.record import Fit, Input, Truth
from screenbench.store.rows import COLUMNS, Row, from_row

FILE_NAME = "results.sqlite"
_FIT, _TRUTH = ", ".join(COLUMNS[Fit]), ", ".join(COLUMNS[Truth])
_CELL = "design = ? AND screener = ? AND replication < ?"


@contextmanager
def open_store(folder: pathlib.Path, *, create: bool = False, untouched: bool = False) -> Iterator[Store]:
    """What is not committed when the block ends is rolled back. If `untouched`, not even a crash is mended."""
    path = folder / FILE_NAME
    if not create and not path.is_file():
        raise InputError(f"{folder} holds no {FILE_NAME}; give the output folder of a run")
    try:
        with _read_only(path) if untouched else closing(sqlite3.connect(path, timeout=60)) as connection:
            yield Store(connection, path, opened_format(connection, path, writing=create))
    except sqlite3.OperationalError as error:
        hint = "; the disk may be full" if "full" in str(error) or "I/O" in str(error) else ""
        raise RunError(
            f"cannot use {path}: {error}{hint}. What was stored is intact, and the same command resumes."
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged, or is not a screenbench store: {error}") from None


@contextmanager
def _read_only(path: pathlib.Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", timeout=60, uri=True)) as connection:
        try:
            connection.execute("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
                raise
        else:
            yield connection
            return
    # Its run was killed in the middle of a write, which is undone in a copy.
    with tempfile.TemporaryDirectory() as folder:
        for name in (f"{FILE_NAME}-journal", FILE_NAME):
            shutil.copyfile(path.with_name(name), pathlib.Path(folder, name))
        with closing(sqlite3.connect(pathlib.Path(folder, FILE_NAME))) as connection:
            yield connection


class Store:
    def __init__(self, connection: sqlite3.Connection, path: pathlib.Path, version: int) -> None:
        self.connection, self._execute, self._path, self.version = connection, connection.execute, path, version

    @cached_property
    def _stored(self) -> dict[type, str]:
        """Each record's columns. A store that is only read is not migrated, so it may lack later ones."""

        def listed(kind: type[Fit] | type[Truth], table: str) -> str:
            present = {row[0] for row in self._execute("SELECT name FROM pragma_table_info(?)", (table,))}
            return ", ".join(name if name in present else "NULL" for name in COLUMNS[kind])

        return {Fit: listed(Fit, "fits"), Truth: listed(Truth, "truths")}

    def commit(self) -> None:
        self.connection.commit()

    def begin_run(self, manifest: Manifest, provenance: Provenance, *, fresh: bool) -> int:
        """With `fresh`, discard this scenario's fits. Another scenario may have left its own in the same store."""
        self._execute("DELETE FROM plugin_metrics")
        if fresh:
            cells = ((d.key, s.key, manifest.replications_of(d)) for d in manifest.designs for s in manifest.screeners)
            self.connection.executemany(f"DELETE FROM fits WHERE {_CELL}", cells)
        self.set_manifest(manifest)
        run = self._execute("SELECT coalesce(max(id), 0) + 1 FROM runs").fetchone()[0]
        self.describe_run(run, provenance)
        self.commit()
        return int(run)

    def set_manifest(self, manifest: Manifest) -> None:
        self._execute("DELETE FROM scenario")
        self._execute("INSERT INTO scenario VALUES (?)", (manifest.to_json(),))

    def describe_run(self, run: int, provenance: Provenance) -> None:
        self._execute("REPLACE INTO runs VALUES (?, ?)", (run, json.dumps(asdict(provenance))))

    def add_truth(self, design: str, replication: int, row: Row) -> bool:
        """False if other data are already stored for this replication."""
        insert = f"INSERT OR IGNORE INTO truths (design, replication, {_TRUTH}) VALUES (?, ?{', ?' * len(row)})"
        added = self._execute(insert, (design, replication, *row)).rowcount
        return bool(added) or self.checksum(design, replication) == row[0]

    def has_fits(self, design: str, replication: int, run: int) -> bool:
        query = "SELECT 1 FROM fits WHERE design = ? AND replication = ? AND run = ?"
        return bool(self._execute(query, (design, replication, run)).fetchall())

    def discard_data(self, design: str, replication: int) -> None:
        """With every fit that was made to them."""
        for table in ("truths", "fits"):
            self._execute(f"DELETE FROM {table} WHERE design = ? AND replication = ?", (design, replication))

    def add_fit(self, design: str, screener: str, replication: int, run: int, row: Row) -> None:
        insert = f"REPLACE INTO fits (design, screener, replication, run, {_FIT}) VALUES (?, ?, ?, ?{', ?' * len(row)})"
        self._execute(insert, (design, screener, replication, run, *row))

    def add_input(self, key: str, item: Input, beside: str) -> None:
        row = key, item.kind, os.fsencode(item.name), item.version, item.made, os.fsencode(beside)
        self._execute("REPLACE INTO inputs VALUES (?, ?, ?, ?, ?, ?)", row)

    def inputs(self, key: str) -> dict[Input, str]:
        """What the data or fits under a key have read, each with its path from the scenario's folder, if any."""
        query = "SELECT kind, name, version, made, beside FROM inputs WHERE key = ?"
        rows = self._execute(query, (key,)) if self.version > 1 else []
        return {
            Input(kind, os.fsdecode(name), version, bool(made)): os.fsdecode(beside)
            for kind, name, version, made, beside in rows
        }

    def add_metric(self, design: str, screener: str, metric: str, values: Iterable[tuple[int, float]]) -> None:
        rows = ((design, screener, metric, *pair) for pair in values)
        self.connection.executemany("REPLACE INTO plugin_metrics VALUES (?, ?, ?, ?, ?)", rows)

    def keep_study(self, files: Mapping[str, bytes]) -> None:
        self._execute("DELETE FROM study")
        self.connection.executemany("INSERT INTO study VALUES (?, ?)", ((os.fsencode(k), v) for k, v in files.items()))
        self.commit()

    def study(self) -> dict[str, bytes]:
        """The scenario and its code, by file name."""
        rows = self._execute("SELECT * FROM study ORDER BY name") if self.version > 2 else []
        return {os.fsdecode(name): content for name, content in rows}

    def manifest(self) -> Manifest:
        row = self._execute("SELECT manifest FROM scenario").fetchone()
        if row is None:
            raise EmptyStore(f"{self._path} is empty; run the scenario first")
        return Manifest.from_json(row[0])

    def runs(self) -> dict[int, Provenance]:
        return {run: Provenance(**json.loads(text)) for run, text in self._execute("SELECT * FROM runs ORDER BY id")}

    def checksum(self, design: str, replication: int) -> str | None:
        query = "SELECT checksum FROM truths WHERE design = ? AND replication = ?"
        return next((row[0] for row in self._execute(query, (design, replication)).fetchall()), None)

    def finished(self, design: str, screener: str, replications: int) -> list[int]:
        query = f"SELECT replication FROM fits WHERE {_CELL} AND status = 'ok'"
        return [row[0] for row in self._execute(query, (design, screener, replications))]

    def truths(self, design: str, replications: int) -> dict[int, Truth]:
        query = f"SELECT replication, {self._stored[Truth]} FROM truths WHERE design = ? AND replication < ?"
        return {row[0]: from_row(Truth, row[1:]) for row in self._execute(query, (design, replications))}

    def fits(self, design: str, screener: str, replications: int, timeout: float) -> Iterator[tuple[int, int, Fit]]:
        """Each stored fit, after its replication's number and its run's.

        One that finished under a longer time-out than this counts as timed out, but stays stored as it is.
        """
        query = f"SELECT replication, run, {self._stored[Fit]} FROM fits WHERE {_CELL} ORDER BY replication"
        for row in self._execute(query, (design, screener, replications)):
            fit = from_row(Fit, row[2:])
            if fit.status == "ok" and fit.seconds > timeout:
                fit = Fit("timeout", f"it took {fit.seconds:.3g} s, which is past the time-out of {timeout:g} s")
            yield row[0], row[1], fit

    def metric(self, design: str, screener: str, metric: str) -> dict[int, float | None]:
        query = "SELECT replication, value FROM plugin_metrics WHERE design = ? AND screener = ? AND metric = ?"
        return dict(self._execute(query, (design, screener, metric)))
