"""Results in the host's memory."""

import ctypes
import threading

import pyarrow as pa

from recoflow._batches import Batches
from recoflow._execute import MemoryDatabase
from recoflow._library import Handle, check, encode, library
from recoflow._result import Result
from recoflow._stored import StoredResult


class PulledResult(Result):
    """It goes into a database in memory only when something needs SQL."""

    def __init__(self, run: Handle, batches: Batches) -> None:
        super().__init__()
        self._record = Handle("record", library.rf_run_record, run, needs=())
        self._batches = batches
        self._databases: dict[bool, tuple[MemoryDatabase, int]] = {}
        self._saving = threading.Lock()

    def _names(self) -> list[str]:
        # Only the database knows the tables of no events.
        return self._batches.names if self._batches else list(StoredResult(*self._stored()))

    def _describe(self, name: str) -> tuple[int, list[str]]:
        return len(self[name]), self[name].column_names

    def _read(self, name: str) -> pa.Table:
        if not self._batches:
            return StoredResult(*self._stored())[name]
        table = self._batches.events if name == "events" else self._batches.rows(name)
        # Nearly always the events are in order already, and nothing is copied.
        events = self._batches.events["event"].to_numpy()
        return table.sort_by("event") if (events[1:] < events[:-1]).any() else table

    def _stored(self, with_tables: bool = True) -> tuple[str, int]:
        with self._saving:
            with_tables |= True in self._databases
            if with_tables not in self._databases:
                database, run = MemoryDatabase(), ctypes.c_int64()
                where = encode(database.name), b"packed" if with_tables else b"none"
                check(library.rf_record_save(self._record, *where, ctypes.byref(run)))
                self._databases[with_tables] = database, run.value
            database, number = self._databases[with_tables]
            return database.name, number
