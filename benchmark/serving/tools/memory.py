"""Keeps each tool's life: in memory, and in a state file if there is one.

The file is an SQLite database. So an update is whole or absent wherever the process is killed, several processes can
share one, and a new recording costs the same however many came before it.
"""

from __future__ import annotations

import contextlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ...errors import BenchError
from ..checks.verdict import Verdict
from .life import Cut, Life

APPLICATION = 0x57454152  # "WEAR", which marks the database as a state file
VERSION = 1
PATIENCE = 60  # seconds to wait for another process
SCHEMA = (
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
    "CREATE TABLE model (fingerprint TEXT)",
    "CREATE TABLE tools (tool TEXT PRIMARY KEY, life INTEGER, is_new INTEGER)",
    "CREATE TABLE cuts (tool TEXT, life INTEGER, number INTEGER, facts TEXT, arrays BLOB,"
    " PRIMARY KEY (tool, life, number))",
)


class Memory:
    """Lives that last as long as this object does."""

    def __init__(self) -> None:
        self.lives: dict[str, Life] = {}
        self.lock = threading.Lock()

    @contextlib.contextmanager
    def updating(self) -> Iterator[None]:
        """All reading and keeping happens inside this."""
        with self.lock:
            yield

    def life(self, tool: str) -> Life:
        return self.lives.get(tool) or Life()

    def keep_life(self, tool: str, life: Life) -> None:
        self.lives[tool] = life

    def keep_cut(self, tool: str, life: Life, cut: Cut) -> None:
        """A new or changed cut, which its life already holds."""

    def close(self) -> None:
        self.lives.clear()


class StateFile(Memory):
    """Lives that are also written to a file, which belongs to the model with this fingerprint."""

    def __init__(self, path: Path, fingerprint: str) -> None:
        super().__init__()
        self.path, self.version = path, -1
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self.database = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None, check_same_thread=False)
        try:
            with self.updating():
                self._claim(fingerprint)
        except BenchError:
            self.database.close()
            raise

    @contextlib.contextmanager
    def updating(self) -> Iterator[None]:
        with self.lock, self._explained():
            self.database.execute("BEGIN IMMEDIATE")
            try:
                if (version := self._one("PRAGMA data_version")) != self.version:  # another process has written
                    self.lives.clear()
                    self.version = version
                yield
                self.database.commit()
            except BaseException:
                self.lives.clear()
                self.database.rollback()
                raise

    def life(self, tool: str) -> Life:
        if tool not in self.lives and (life := self._read(tool)):
            self.lives[tool] = life
        return super().life(tool)

    def keep_life(self, tool: str, life: Life) -> None:
        if self.lives.get(tool) is life:
            return
        super().keep_life(tool, life)
        self.database.execute("REPLACE INTO tools VALUES (?, ?, ?)", (tool, life.number, life.is_new))
        oldest = life.number - 1 if life.before else life.number
        self.database.execute("DELETE FROM cuts WHERE tool = ? AND life < ?", (tool, oldest))
        self.database.execute("UPDATE cuts SET arrays = NULL WHERE tool = ?", (tool,))

    def keep_cut(self, tool: str, life: Life, cut: Cut) -> None:
        self.database.execute("REPLACE INTO cuts VALUES (?, ?, ?, ?, ?)", (tool, life.number, cut.number, *_row(cut)))

    def close(self) -> None:
        super().close()
        self.database.close()

    def _claim(self, fingerprint: str) -> None:
        if not self._one("SELECT count(*) FROM sqlite_master"):
            for statement in SCHEMA:
                self.database.execute(statement)
            self.database.execute("INSERT INTO model VALUES (?)", (fingerprint,))
        if self._one("PRAGMA application_id") != APPLICATION:
            raise BenchError(f"{self.path} exists, and is not a state file. Choose another name.")
        if self._one("PRAGMA user_version") > VERSION:
            raise BenchError(f"{self.path} was written by a newer wearbench: upgrade it.")
        if self._one("SELECT fingerprint FROM model") != fingerprint:
            raise BenchError(
                f"{self.path} holds the tools of another model. Give this one a state file of its own,"
                " and send it the recordings of the tools that are in use."
            )

    def _read(self, tool: str) -> Life | None:
        found = self.database.execute("SELECT life, is_new FROM tools WHERE tool = ?", (tool,)).fetchone()
        if found is None:
            return None
        life = Life(number=found[0], is_new=bool(found[1]))
        query = "SELECT life, facts, arrays FROM cuts WHERE tool = ? ORDER BY life, number"
        for number, *row in self.database.execute(query, (tool,)):
            cut = _cut(*row)
            if number == life.number:
                life.add(cut)
            else:
                life.before[cut.key] = cut
        return life

    def _one(self, query: str) -> Any:
        return self.database.execute(query).fetchone()[0]

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise BenchError(f"{self.path}: {error}. The state is as it was: mend that, and send again.") from error
        except sqlite3.DatabaseError as error:
            raise BenchError(f"{self.path} is damaged, or is not a state file ({error}). Choose another.") from error


def _row(cut: Cut) -> tuple[str, bytes]:
    facts = {field.name: getattr(cut, field.name) for field in fields(cut)}
    arrays = dict(facts.pop("items"))
    if (values := facts.pop("values")) is not None:
        arrays["values"] = values
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    return json.dumps(facts, default=vars), safetensors.numpy.save(contiguous)


def _cut(text: str, stored: bytes | None) -> Cut:
    facts = json.loads(text)
    for name in ("start", "verdict"):
        facts[name] = Verdict(**facts[name] | {"reasons": tuple(facts[name]["reasons"])})
    arrays = safetensors.numpy.load(stored) if stored else {}
    return Cut(**facts, values=arrays.pop("values", None), items=arrays)
