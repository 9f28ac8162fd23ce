"""The structs of Arrow's C data interface, which carry arrays in and out without a copy."""

import ctypes
import errno
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, addressof, c_int, c_int64, c_void_p

import pyarrow as pa

_Release = CFUNCTYPE(None, c_void_p)
_Fill = CFUNCTYPE(c_int, c_void_p, c_void_p)
_LastError = CFUNCTYPE(c_void_p, c_void_p)


class Schema(ctypes.Structure):
    _fields_ = (("before", c_int64 * 7), ("release", _Release), ("private_data", c_void_p))


class Array(ctypes.Structure):
    """An ArrowDeviceArray, which begins with an ArrowArray."""

    _fields_ = (("before", c_int64 * 8), ("release", _Release), ("after", c_int64 * 7))


class _Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", _Fill),
        ("get_next", _Fill),
        ("get_last_error", _LastError),
        ("release", _Release),
        ("private_data", c_void_p),
    )


@contextmanager
def exported(rows: pa.RecordBatch) -> Iterator[tuple[int, int]]:
    """The addresses of a schema and an array. What nobody took over is released afterwards."""
    schema, array = Schema(), Array()
    rows._export_to_c(addressof(array), addressof(schema))
    try:
        yield addressof(schema), addressof(array)
    finally:
        for struct in (schema, array):
            if struct.release:
                struct.release(addressof(struct))


def imported(schema: int | pa.Schema, array: int) -> pa.RecordBatch:
    return pa.RecordBatch._import_from_c(array, schema)


class LastError:
    """What a callback tells the library, since no exception can pass through C."""

    def __init__(self) -> None:
        self.address: int | None = None

    def attempt(self, work: Callable[[], object]) -> bool:
        try:
            work()
        except Exception as error:
            message = " ".join(str(error).split()) or type(error).__name__
            self._text = ctypes.create_string_buffer(message.encode(errors="replace"))
            self.address = addressof(self._text)
            return False
        return True


class _Pieces:
    """An open stream. pyarrow's own would put a Python traceback into each message."""

    def __init__(self, pieces: Generator[pa.RecordBatch, None, None], stop: threading.Event):
        self.pieces, self.stop = pieces, stop
        self.first: pa.RecordBatch | None = None
        self.error = LastError()

    def fill_schema(self, address: int) -> None:
        self.first = next(self.pieces)
        self.schema = self.first.schema
        self.schema._export_to_c(address)

    def fill_next(self, address: int) -> None:
        if self.stop.is_set():
            raise InterruptedError("interrupted")
        piece, self.first = next(self.pieces, None) if self.first is None else self.first, None
        if piece is None:
            Array.from_address(address).release = _Release()
        else:
            (piece if piece.schema == self.schema else piece.cast(self.schema))._export_to_c(
                address
            )


_open: dict[int, _Pieces] = {}


def _pieces_of(stream: int) -> _Pieces:
    return _open[_Stream.from_address(stream).private_data]


def _filling(fill: Callable[[_Pieces, int], None]) -> Callable[[int, int], int]:
    def call(stream: int, address: int) -> int:
        pieces = _pieces_of(stream)
        return 0 if pieces.error.attempt(lambda: fill(pieces, address)) else errno.EIO

    return call


def _release(stream: int) -> None:
    struct = _Stream.from_address(stream)
    struct.release = _Release()
    _open.pop(struct.private_data).pieces.close()


_CALLBACKS = (
    _Fill(_filling(_Pieces.fill_schema)),
    _Fill(_filling(_Pieces.fill_next)),
    _LastError(lambda stream: _pieces_of(stream).error.address),
    _Release(_release),
)


def export_stream(
    pieces: Generator[pa.RecordBatch, None, None], address: int, stop: threading.Event
) -> None:
    """Fills an ArrowArrayStream. There must be a first piece, which gives the schema."""
    stream = _Pieces(pieces, stop)
    _open[id(stream)] = stream
    struct = _Stream(*_CALLBACKS, id(stream))
    ctypes.memmove(address, addressof(struct), ctypes.sizeof(struct))
