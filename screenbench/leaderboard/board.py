"""A folder with one file for each entry, so that merging branches is copying files."""

import hashlib
import json
import pathlib

from pydantic import ValidationError

from screenbench._base.errors import InputError
from screenbench._base.folder import write_atomically
from screenbench._base.git import commits_since_added
from screenbench.analysis.results import Analysis
from screenbench.leaderboard.entry import FORMAT, Entry, entry_of


def record(run: pathlib.Path, board: pathlib.Path) -> pathlib.Path:
    """Add a run to the board. Its name comes from its content, so recording it twice changes nothing."""
    entry = entry_of(Analysis.read(run))
    # A line for each screener on each design: compact, yet a diff can show it.
    text = json.dumps(entry.model_dump(mode="json"), separators=(",", ":")).replace(']},"', ']},\n"') + "\n"
    path = board / f"{entry.date:%Y%m%dT%H%M%SZ}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json"
    write_atomically(path, text)
    return path


def read_board(board: pathlib.Path) -> list[Entry]:
    return list(entries_by_file(board).values())


def entries_by_file(board: pathlib.Path) -> dict[str, Entry]:
    """Oldest first: by when they joined the current branch, if it is under git, and then by date.

    So a merged branch's entry, which accepts its change, comes after any that was recorded while the branch waited.
    """
    commits_ago = commits_since_added(board)
    entries = {path.name: read_entry(path) for path in sorted(board.glob("[!.]*.json"))}
    return dict(sorted(entries.items(), key=lambda item: (-commits_ago.get(item[0], -1), item[1].date)))


def read_entry(path: pathlib.Path) -> Entry:
    """An entry's file, or a run's folder."""
    if path.is_dir():
        return entry_of(Analysis.read(path))
    try:
        fields = json.loads(path.read_bytes())
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"the entry {path} has format {version}, but this screenbench reads up to format {FORMAT}; upgrade it"
            )
        return Entry.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"the entry {path} is damaged: {'.'.join(map(str, first['loc']))} {first['msg']}") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"the entry {path} is damaged: {error}") from None


def baselines(entry: Entry, entries: list[Entry]) -> list[tuple[Entry, Entry]]:
    """Pairs to compare, so that each design meets the newest entry with its data, from the same scenario if any.

    `entries` are oldest first. The first pair is with the newest such entry, and also has the designs that no entry
    shares.
    """
    newest_first = sorted(entries, key=lambda other: other.scenario == entry.scenario)[::-1]
    left, shares = set(entry.distinct_designs), []
    for other in newest_first:
        if shared := left & other.distinct_designs.keys():
            shares.append((other, shared))
            left -= shared
    latest, its_share = shares[0] if shares else (newest_first[0], set())
    pairs = [(latest, entry.only(its_share | left, entry.screeners))]
    # A screener that the latest entry lacks was removed on purpose.
    return pairs + [
        (old.only(shared, latest.screeners), entry.only(shared, entry.screeners)) for old, shared in shares[1:]
    ]
