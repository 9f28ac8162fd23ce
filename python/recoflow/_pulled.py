"""Results in memory: the batches as the library handed them over."""

import ctypes
import threading
from ctypes import addressof

import pyarrow as pa
import pyarrow.compute as pc

from recoflow._arrow import Array, Schema, imported
from recoflow._calls import warn
from recoflow._execute import MemoryDatabase
from recoflow._library import Handle, Status, check, encode, library
from recoflow._result import Result
from recoflow._stored import StoredResult


def pull(run: Handle) -> pa.RecordBatch | None:
    schema, array = Schema(), Array()
    status = check(library.rf_run_pull(run, addressof(schema), addressof(array)), Status.END)
    return imported(addressof(schema), addressof(array)) if status == Status.OK else None


def warn_of_failures(events: pa.Table) -> None:
    if len(events) and events["message"].null_count < len(events):
        failed = events.filter(pc.field("status") == "failed")
        warn(
            f"{len(failed):,} event{'s' * (len(failed) > 1)} failed; the first is event"
            f" {failed['event'][0]}: {failed['message'][0]}"
        )


class PulledResult(Result):
    """It goes into a database in memory only when something needs SQL."""

    def __init__(self, run: Handle, batches: list[pa.RecordBatch]) -> None:
        super().__init__()
        self._record = Handle("record", library.rf_run_record, run, needs=())
        self._batches = pa.Table.from_batches(batches) if batches else pa.table({})
        self._databases: dict[bool, tuple[MemoryDatabase, int]] = {}
        self._saving = threading.Lock()

    def warn_of_failures(self) -> None:
        if len(self._batches):
            warn_of_failures(self["events"])

    def _names(self) -> list[str]:
        if not len(self._batches):  # only the database knows the tables of no events
            return list(StoredResult(*self._stored()))
        return [field.name for field in self._batches.schema if pa.types.is_list(field.type)]

    def _describe(self, name: str) -> tuple[int, list[str]]:
        return len(self[name]), self[name].column_names

    def _read(self, name: str) -> pa.Table:
        if not len(self._batches):
            return StoredResult(*self._stored())[name]
        if name == "events":
            table = self._batches.drop_columns(self._names())
        else:
            rows = pc.list_flatten(self._batches[name])
            *names, last = (field.name for field in rows.type)
            table = pa.table(rows.flatten(), [*names, last]).select([last, *names])
        # Nearly always the events are in order already, and nothing is copied.
        events = self._batches["event"].to_numpy()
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
