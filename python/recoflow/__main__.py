"""The command `recoflow`: the C program, with the package's file formats."""

import ctypes
import os
import signal
import sys

from recoflow._formats import Formats
from recoflow._library import LIBRARY_FOLDER, texts


def main() -> int:
    # Undo Python's own choices, so that signals act as they do on the C program.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = ctypes.CDLL(os.fspath(LIBRARY_FOLDER / "librecoflow-program.so")).recoflow_program
    prepare = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(Formats().add_to)
    return int(program(len(sys.argv), texts(sys.argv), prepare))


if __name__ == "__main__":
    sys.exit(main())
