"""A run's batches, as the library hands them over."""

from ctypes import addressof
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from recoflow._arrow import Array, Schema, imported
from recoflow._calls import warn
from recoflow._library import Handle, Status, check, library


class Puller:
    """Takes a run's batches. They all have the first one's schema, which is slow to import."""

    def __init__(self, run: Handle) -> None:
        self._run = run
        self._schema: pa.Schema | None = None

    def pull(self) -> pa.RecordBatch | None:
        schema, array = Schema(), Array()
        wanted = addressof(schema) if self._schema is None else None
        if check(library.rf_run_pull(self._run, wanted, addressof(array)), Status.END) != Status.OK:
            return None
        batch = imported(wanted or self._schema, addressof(array))
        if wanted:
            self._schema = batch.schema
        return batch


class Batches:
    """What came back for some events. Their tables' values are not read: they may be on a GPU."""

    def __init__(self, batches: list[pa.RecordBatch]) -> None:
        self._batches = batches
        fields = batches[0].schema if batches else ()
        self.names = [field.name for field in fields if pa.types.is_list(field.type)]

    def __bool__(self) -> bool:
        return bool(self._batches)

    @cached_property
    def events(self) -> pa.Table:
        parts = [batch.drop_columns(self.names) for batch in self._batches]
        return pa.Table.from_batches(parts) if parts else pa.table({})

    def rows(self, name: str) -> pa.Table:
        """With `event` first."""
        parts = (pa.RecordBatch.from_struct_array(batch[name].values) for batch in self._batches)
        table = pa.Table.from_batches(parts)
        return table.select([table.num_columns - 1, *range(table.num_columns - 1)])

    def warn_of_failures(self) -> None:
        if any(batch["message"].null_count < len(batch) for batch in self._batches):
            failed = self.events.filter(pc.field("status") == "failed")
            warn(
                f"{len(failed):,} event{'s' * (len(failed) > 1)} failed; the first is event"
                f" {failed['event'][0]}: {failed['message'][0]}"
            )
