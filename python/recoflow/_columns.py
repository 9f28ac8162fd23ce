"""Tables as their users hold them, turned into columns of numbers or of lists of numbers."""

import math
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recoflow._gpu import gpu_values, is_on_gpu
from recoflow._library import Error

Columns = dict[str, pa.Array]


def _is(value: object, module: str, name: str) -> bool:
    """Without importing a package that the user has no need of."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def leaves(name: str, array: pa.Array) -> Columns:
    """Splits structs, and lists of them, into columns called NAME.FIELD."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if isinstance(array, pa.ExtensionArray):
        return leaves(name, array.storage)
    if isinstance(array, pa.DictionaryArray):
        return leaves(name, array.dictionary_decode())
    if isinstance(array, pa.StructArray):
        return {
            leaf: values
            for field, child in zip(array.type, array.flatten(), strict=True)
            for leaf, values in leaves(
                f"{name}.{field.name}" if name else field.name, child
            ).items()
        }
    if not is_list(array.type):
        return {name: array}
    lengths = pc.list_value_length(array).fill_null(0).to_numpy()
    offsets = pa.array(np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))
    missing = array.is_null() if array.null_count else None
    return {
        # Lists that are all empty have no type of their own.
        leaf: pa.LargeListArray.from_arrays(
            offsets, items if offsets[-1].as_py() else _no_items(items), mask=missing
        )
        for leaf, items in leaves(name, array.flatten()).items()
    }


def _no_items(items: pa.Array) -> pa.Array:
    return pa.array([], pa.float64()) if pa.types.is_null(items.type) else items


def split(rows: pa.Table | pa.RecordBatch) -> Columns:
    columns: Columns = {}
    for name, column in zip(rows.schema.names, rows.columns, strict=True):
        for leaf, values in leaves(name, column).items():
            if leaf in columns:
                raise Error(f"column '{leaf}' is there twice; rename one")
            columns[leaf] = values
    return columns


def range_index(schema: pa.Schema) -> tuple[str, range] | None:
    """pandas saves a named index of evenly spaced numbers as metadata alone."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index.get("name"):
            return index["name"], range(index["start"], index["stop"], index["step"])
    return None


def under_prefix(names: Collection[str], table: str) -> dict[str, str]:
    """The columns TABLE_COLUMN or TABLE.COLUMN by their own names, and the others as /NAME."""
    own = {
        name: name[len(table) + 1 :]
        for name in names
        if name.startswith((f"{table}_", f"{table}."))
    }
    if len(own) < 2:  # such as hits_total beside x, y and z
        return {}
    return {own.get(name, f"/{name}"): name for name in names}


def _in_lists(items: pa.Array, shape: Sequence[int]) -> pa.Array:
    for depth in range(len(shape) - 1, 0, -1):
        offsets = np.arange(math.prod(shape[:depth]) + 1) * shape[depth]
        items = pa.LargeListArray.from_arrays(offsets, items)
    return items


def to_array(values: Any) -> pa.Array:
    """Arrays that are contiguous and in the machine's byte order are not copied."""
    if _is(values, "awkward", "Array"):
        return sys.modules["awkward"].to_arrow(values, extensionarray=False)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if _is(values, "pandas", "Series"):  # Arrow would make nulls of its NaNs
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else pa.array(values)
        return to_array(values)
    if is_on_gpu(values):
        return _in_lists(gpu_values(values), values.shape)
    if hasattr(values, "__arrow_c_stream__"):
        return pa.chunked_array(values)
    if hasattr(values, "__array__"):
        values = np.asanyarray(values)
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if values.ndim > 1:
            return _in_lists(to_array(values.reshape(-1)), values.shape)
    length = len(values)
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.nulls(length)  # the library refuses it if it is needed


def _to_arrow(table: Any) -> pa.Table | pa.RecordBatch:
    if _is(table, "awkward", "Array"):
        return pa.record_batch({"": to_array(table)})
    if _is(table, "pandas", "DataFrame"):
        index = {
            name: table.index.get_level_values(name).to_series()
            for name in table.index.names
            if name is not None and name not in table.columns
        }
        pairs = [*index.items(), *table.items()]
    elif isinstance(table, np.ndarray) and table.dtype.names:
        pairs = [(name, table[name]) for name in table.dtype.names]
    elif isinstance(table, Mapping):
        pairs = list(table.items())
    elif hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__"):
        return table if isinstance(table, pa.Table) else pa.table(table)
    else:
        raise Error(
            f"a {type(table).__name__} is no table; give a dict of arrays, a pandas or polars"
            " frame, an Arrow table or an Awkward array"
        )
    names, arrays = [str(name) for name, _ in pairs], []
    for name, values in pairs:
        if np.isscalar(values) or getattr(values, "ndim", 1) == 0:
            raise Error(f"column '{name}' is one value; give an array with one for each row")
        arrays.append(to_array(values))
        if len(arrays[-1]) != len(arrays[0]):
            raise Error(
                f"column '{name}' has {len(arrays[-1])} rows but '{names[0]}' has {len(arrays[0])}"
            )
    return pa.table(arrays, names=names)


def to_rows(name: str, table: Any) -> pa.RecordBatch:
    """One table for the library."""
    try:
        rows = _to_arrow(table)
        columns = split(rows)
    except (Error, TypeError, pa.ArrowException) as error:
        raise Error(f"the table '{name}' in memory: {error}") from None
    if (index := range_index(rows.schema)) and len(index[1]) == len(rows):
        columns.setdefault(index[0], pa.array(index[1], pa.int64()))
    # One list of records holds the rows, whatever it is called.
    records = {
        key.partition(".")[0] for key in columns if "." in key and is_list(columns[key].type)
    }
    lone = len(records) == 1 and all(
        "." in key or not is_list(columns[key].type) for key in columns
    )
    names = under_prefix(columns, name) or (under_prefix(columns, *records) if lone else {})
    return pa.record_batch({own: columns[key] for own, key in names.items()} or columns)
