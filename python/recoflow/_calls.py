"""Long calls. They run on a thread of their own, since Python hears Ctrl-C only between calls."""

import contextlib
import inspect
import logging
import queue
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from recoflow._formats import Formats
from recoflow._library import Handle, Level, Log, Progress, check, decode, encode, library

T = TypeVar("T")


class RecoflowWarning(UserWarning):
    """What the command line would print as a warning, and events that failed."""

    __module__ = "recoflow"


def warn(message: str) -> None:
    """Blames the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("recoflow."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RecoflowWarning, stacklevel=level)


class _Bar:
    def __init__(self, wanted: bool) -> None:
        self.shown = wanted and ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()))
        self.what: bytes | None = None
        self.bar: tqdm = None

    def show(self, what: bytes | None, done: int = 0, total: int = 0) -> None:
        if self.what and what != self.what:
            self.bar.close()
        if what and what != self.what:
            self.bar = tqdm(total=total, unit=f" {decode(what)}", delay=0.5, leave=False)
        self.what = what
        if what:
            self.bar.update(done - self.bar.n)


class Context:
    """The library's context, whose messages and progress reach the thread that waits."""

    def __init__(self, plugins: Iterable[str] = (), progress: bool = True) -> None:
        self._relayed: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._bar = bar = _Bar(progress)
        self._formats = Formats()
        relay, note = self._relayed.put, logging.getLogger("recoflow").info

        def log(_user: int, level: int, message: bytes) -> None:
            relay(partial(warn if level == Level.WARNING else note, decode(message)))

        callbacks = Log(log), Progress(lambda _user, *state: relay(partial(bar.show, *state)))
        self.handle = Handle("context", library.rf_context_new, needs=(callbacks, self._formats))
        library.rf_context_log(self.handle, callbacks[0], None)
        if bar.shown:
            library.rf_context_progress(self.handle, callbacks[1], None)
        check(self._formats.add_to(self.handle))
        for path in plugins:
            check(library.rf_context_load(self.handle, encode(path)))

    def wait(self, work: Callable[[], T], cancel: Callable[[], object] = lambda: None) -> T:
        """Does the work. Whatever interrupts the wait cancels it, and is raised once it is over."""
        outcome: Future[T] = Future()

        def carry_out() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
            self._relayed.put(None)

        self._formats.stop.clear()
        threading.Thread(target=carry_out, name="recoflow").start()
        try:
            while not (outcome.done() and self._relayed.empty()):
                if message := self._relayed.get():
                    message()
        except BaseException:
            self._formats.stop.set()
            cancel()
            while not outcome.done():  # the caller is about to free what the work uses
                with contextlib.suppress(KeyboardInterrupt):
                    outcome.exception()
            raise
        finally:
            self._bar.show(None)
        return outcome.result()
