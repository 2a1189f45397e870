"""The store's tables, format by format."""

import pathlib
import sqlite3

from screenbench._base.errors import InputError

_APPLICATION_ID = int.from_bytes(b"scrb")

_FORMAT_1 = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE scenario (manifest TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, provenance TEXT NOT NULL);
CREATE TABLE truths (
    design TEXT, replication INTEGER, checksum TEXT, support BLOB, coef BLOB, linear INTEGER,
    PRIMARY KEY (design, replication)
);
CREATE TABLE fits (
    design TEXT, screener TEXT, replication INTEGER, run INTEGER,
    status TEXT, message TEXT, traceback TEXT, warnings TEXT, seconds REAL, queued REAL, calibration REAL,
    support BLOB, coef BLOB, intercept REAL, ranking BLOB, true_ranks BLOB,
    path_sizes BLOB, path_scores BLOB, criterion TEXT, at_cap INTEGER, prediction_error REAL,
    PRIMARY KEY (design, screener, replication)
);
CREATE TABLE plugin_metrics (
    design TEXT, screener TEXT, metric TEXT, replication INTEGER, value REAL,
    PRIMARY KEY (design, screener, metric, replication)
);
"""
_FORMAT_2 = """
CREATE TABLE inputs (
    key TEXT, kind TEXT, name BLOB, version TEXT, made INTEGER, beside BLOB,
    PRIMARY KEY (key, kind, name)
);
ALTER TABLE fits ADD COLUMN test_deviance REAL;
ALTER TABLE fits ADD COLUMN test_auc REAL;
ALTER TABLE fits ADD COLUMN test_error_rate REAL;
ALTER TABLE fits ADD COLUMN test_concordance REAL;
"""
_FORMAT_3 = """
ALTER TABLE truths ADD COLUMN sigma REAL;
ALTER TABLE truths ADD COLUMN signal_variance REAL;
CREATE TABLE study (name TEXT PRIMARY KEY, content BLOB NOT NULL);
"""
_FORMAT_4 = """
ALTER TABLE fits ADD COLUMN true_links BLOB;
ALTER TABLE fits ADD COLUMN selected_links BLOB;
"""
_MIGRATIONS = (_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4)  # each from the format before it
FORMAT = len(_MIGRATIONS)


class EmptyStore(InputError):
    """No scenario has been stored."""


def opened_format(connection: sqlite3.Connection, path: pathlib.Path, *, writing: bool) -> int:
    """The store's format. Only for writing is it created, or brought up to date."""
    query = "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_master)"
    application, version, tables = connection.execute(query).fetchone()
    if tables == 0 and not writing:  # new, or killed before its first commit
        raise EmptyStore(f"{path} is empty; run the scenario first")
    if tables and application != _APPLICATION_ID:
        raise InputError(f"{path} is not a screenbench store; move it, or choose another folder")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, but this screenbench reads up to format {FORMAT}; upgrade it")
    if version == FORMAT or not writing:
        return int(version)
    connection.executescript(f"BEGIN; {''.join(_MIGRATIONS[version:])} PRAGMA user_version = {FORMAT}; COMMIT;")
    return FORMAT
