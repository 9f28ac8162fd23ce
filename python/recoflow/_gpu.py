"""Columns that lie on a GPU. Arrow arrays carry their addresses here, and are never read."""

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
