"""Asks the program `recoflow` on the PATH for all that is drawn."""

import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Rows = np.recarray[Any, Any]
Settings = Mapping[str, object]


def recoflow(*arguments: object, settings: Settings) -> str:
    options = [f"--set={name}={value}" for name, value in settings.items()]
    return subprocess.check_output(["recoflow", *map(str, arguments), *options], text=True)


def rows(columns: Mapping[str, Any]) -> Rows:
    arrays = {name: np.asarray(values) for name, values in columns.items()}
    return np.rec.fromarrays(arrays.values(), [(name, a.dtype) for name, a in arrays.items()])


@dataclass
class Event:
    results: sqlite3.Connection
    files: Path

    def query(self, sql: str, *values: object) -> Rows:
        cursor = self.results.execute(sql, values)
        found = cursor.fetchall()
        names = [column[0] for column in cursor.description]
        return rows({name: [row[i] for row in found] for i, name in enumerate(names)})

    def input(self, table: str) -> Rows:
        """One of the simulator's tables, such as geometry/cells."""
        with np.load(self.files / f"{table}.npz") as columns:
            return rows(columns)


@contextmanager
def simulated(pipeline: str, settings: Settings, seed: int) -> Iterator[Event]:
    with tempfile.TemporaryDirectory() as folder:
        database, files = Path(folder, "run.db"), Path(folder, "input")
        event = [pipeline, "--simulate=1", f"--seed={seed}"]
        recoflow("run", *event, "--backend=cpu", "-o", database, settings=settings)
        recoflow("export", *event, "--format=npz", "-o", files, settings=settings)
        with closing(sqlite3.connect(database)) as results:
            yield Event(results, files)
