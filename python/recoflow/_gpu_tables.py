"""Results that stay on the GPU."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from recoflow._batches import Batches
from recoflow._result import NoSuchKey


class _Column:
    def __init__(self, array: pa.Array) -> None:
        self._array = array
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": (len(array),),
            "typestr": np.dtype(array.type.to_pandas_dtype()).str,
            "data": (array.buffers()[1].address if len(array) else 0, False),
        }


def _on_gpu(package: str, rows: pa.Table) -> dict[str, Any]:
    arrays = importlib.import_module(package)
    wrap = arrays.as_tensor if package == "torch" else arrays.asarray
    columns = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        pieces = [wrap(_Column(chunk)) for chunk in column.chunks]
        columns[name] = pieces[0] if len(pieces) == 1 else arrays.concatenate(pieces)
    # The library may use the pieces' memory again once they have gone.
    cuda = arrays.cuda
    (cuda.current_stream if package == "torch" else cuda.get_current_stream)().synchronize()
    return columns


class GpuTables(Mapping[str, Any]):
    """A run's output tables by name, each a dict of CuPy arrays or PyTorch tensors.

    `result["events"]` is a pyarrow table on the host, with every event's status.
    """

    __module__ = "recoflow"

    def __init__(self, package: str, batches: Batches) -> None:
        self._package, self._batches = package, batches
        self._tables: dict[str, dict[str, Any]] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._batches.names)

    def __len__(self) -> int:
        return len(self._batches.names)

    def __getitem__(self, name: str) -> Any:
        if name == "events":
            return self._batches.events
        if name not in self._batches.names:
            raise NoSuchKey(f"the run stored no table '{name}'; it has {', '.join(self) or 'none'}")
        if name not in self._tables:
            self._tables[name] = _on_gpu(self._package, self._batches.rows(name))
        return self._tables[name]

    def __repr__(self) -> str:
        return f"<recoflow.GpuTables: {', '.join(self) or 'none'}>"
