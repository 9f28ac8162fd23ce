"""Columns that lie on a GPU. Arrow arrays carry their addresses here, and are never read."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from recoflow._library import Error

_DEFAULT_STREAM = 1  # in DLPack's numbering


def is_on_gpu(values: Any) -> bool:
    return bool(getattr(values, "is_cuda", False)) or hasattr(values, "__cuda_array_interface__")


def gpu_values(values: Any) -> pa.Array:
    """All of an array's values, row by row."""
    if hasattr(values, "detach"):  # PyTorch's
        values = values.detach().contiguous()
    elif not getattr(getattr(values, "flags", None), "c_contiguous", True):
        values = values.copy(order="C")
    about = values.__cuda_array_interface__
    kind, shape = np.dtype(about["typestr"]), about["shape"]
    dense = kind.itemsize * np.cumprod([1, *shape[:0:-1]])[::-1]
    if any(
        n > 1 and a != b
        for n, a, b in zip(shape, about.get("strides") or dense, dense, strict=True)
    ):
        raise Error("an array on the GPU is not contiguous; copy it")
    if hasattr(values, "__dlpack__"):  # puts the work that fills it before the library's
        values.__dlpack__(stream=_DEFAULT_STREAM)
    count = int(np.prod(shape))
    memory = pa.foreign_buffer(about["data"][0], count * kind.itemsize, values)
    arrow_kind = pa.uint8() if kind == np.bool_ else pa.from_numpy_dtype(kind)
    return pa.Array.from_buffers(arrow_kind, count, [None, memory], null_count=0)


class _Column:
    def __init__(self, array: pa.Array) -> None:
        self._array = array
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": (len(array),),
            "typestr": np.dtype(array.type.to_pandas_dtype()).str,
            "data": (array.buffers()[1].address if len(array) else 0, False),
        }


def _joined(package: str, pieces: list[_Column]) -> Any:
    """The library may use the pieces' memory again once they have gone, so the copy is awaited."""
    arrays = importlib.import_module(package)
    wrapped = [(arrays.as_tensor if package == "torch" else arrays.asarray)(p) for p in pieces]
    if len(wrapped) == 1:
        return wrapped[0]
    joined = arrays.concatenate(wrapped)
    cuda = arrays.cuda
    (cuda.current_stream if package == "torch" else cuda.get_current_stream)().synchronize()
    return joined


class GpuTables(Mapping[str, Any]):
    """A run's output tables by name, each a dict of CuPy arrays or PyTorch tensors.

    `result["events"]` is a pyarrow table on the host, with every event's status.
    """

    __module__ = "recoflow"

    def __init__(self, package: str, batches: list[pa.RecordBatch]) -> None:
        self._package, self._batches = package, batches
        fields = batches[0].schema if batches else ()
        self._names = [field.name for field in fields if pa.types.is_list(field.type)]
        self._tables: dict[str, dict[str, Any]] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: str) -> Any:
        if name == "events":
            parts = [batch.drop_columns([*self._names, "hash"]) for batch in self._batches]
            return pa.Table.from_batches(parts) if parts else pa.table({})
        if name not in self._tables:
            if name not in self._names:
                raise KeyError(name)
            rows = [batch[name].values for batch in self._batches]
            *titles, last = (field.name for field in rows[0].type)
            self._tables[name] = {
                title: _joined(self._package, [_Column(part.field(title)) for part in rows])
                for title in (last, *titles)
            }
        return self._tables[name]

    def __repr__(self) -> str:
        return f"<recoflow.GpuTables: {', '.join(self) or 'none'}>"
