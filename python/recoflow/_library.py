"""recoflow.h, through ctypes, which releases the interpreter's lock during each call."""

import ctypes
import os
import weakref
from collections.abc import Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any, NoReturn

LIBRARY_FOLDER = Path(__file__).absolute().parent / "lib"
PKG_CONFIG_PATH = os.fspath(LIBRARY_FOLDER / "pkgconfig")
"""The folder of recoflow.pc, with which a plug-in or a C program is built against this package."""

Status = IntEnum("Status", "OK FAILED USAGE FAILED_EVENTS AGAIN END", start=0)
Level = IntEnum("Level", "NOTE WARNING", start=0)
Kind = IntEnum("Kind", "NULL INTEGER REAL TEXT BYTES", start=0)

Log = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
Progress = CFUNCTYPE(None, c_void_p, c_char_p, c_int64, c_int64)
Reader = CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p, POINTER(c_char_p), c_void_p)
Writer = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_char_p, c_void_p, c_void_p)

# The result and then the arguments: nothing, pointer, string, int or long.
_TYPES = {"-": None, "p": c_void_p, "s": c_char_p, "i": c_int, "l": c_int64}
_FUNCTIONS = {
    "s": "version error",
    "ip": "context_new database_new run_start run_all command_execute cursor_width",
    "-p": "context_free pipeline_free run_free run_cancel record_free database_free command_free"
    " command_cancel",
    "-ppp": "context_log context_progress",
    "ips": "context_load",
    "ipsp": "command_new",
    "ipspp": "context_reader context_writer pipeline_open",
    "ipp": "run_new run_push_input run_record",
    "ipss": "run_set command_set",
    "ipsspp": "run_geometry run_input command_geometry command_input",
    "ippp": "run_push run_pull",
    "ipssp": "record_save",
    "pp": "run_result command_result",
    "sp": "database_name result_text cursor_table",
    "ppi": "result_at",
    "spi": "cursor_name",
    "ppip": "cursor_text",
    "iplppp": "cursor_read",
}

library = ctypes.CDLL(os.fspath(LIBRARY_FOLDER / "librecoflow.so.0"))
for _signature, _names in _FUNCTIONS.items():
    for _name in _names.split():
        _function = getattr(library, f"rf_{_name}")
        _function.restype, *_function.argtypes = (_TYPES[letter] for letter in _signature)


class Error(Exception):
    """A mistake or a failure, with the command line's message."""

    __module__ = "recoflow"


def decode(message: bytes) -> str:
    return message.decode(errors="replace")


def encode(text: str) -> bytes:
    if "\0" in text:
        raise Error(f"{text!r}: a name or a value cannot hold a null character")
    return os.fsencode(text)


def texts(items: Sequence[str]) -> "ctypes.Array[c_char_p]":
    """A list that ends with NULL."""
    return (c_char_p * (len(items) + 1))(*map(encode, items))


def check(status: int, *expected: Status) -> Status:
    """Call it on the thread that got the status: the message is that thread's."""
    if status != Status.OK and status not in expected:
        raise Error(decode(library.rf_error()))
    return Status(status)


def _free(kind: str, pointer: c_void_p, _needs: object) -> None:
    getattr(library, f"rf_{kind}_free")(pointer)


class Handle:
    """One of the library's objects. It keeps `needs` alive, or else what it was made from."""

    def __init__(self, kind: str, create: Any, *arguments: object, needs: object = None) -> None:
        self._as_parameter_ = pointer = c_void_p()
        check(create(*arguments, ctypes.byref(pointer)))
        needs = (arguments, needs) if needs is None else needs
        self.free = weakref.finalize(self, _free, kind, pointer, needs)

    def __reduce__(self) -> NoReturn:
        raise TypeError("this lives in one process; send its tables, as dict(result), instead")
