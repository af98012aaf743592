"""Turns each way of asking a run to stop into a KeyboardInterrupt, which waits while the style is being written."""

import _thread
import os
import signal
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def stoppable(by_input: bool) -> Iterator[None]:
    """`by_input`: also when a pipe on stdin closes, as it does when the program that started this one dies."""

    def watch(pipe: int) -> None:
        while os.read(pipe, 4096):
            pass
        _thread.interrupt_main()

    with _handling(signal.default_int_handler):
        if by_input and stat.S_ISFIFO(os.fstat(0).st_mode):
            pipe = os.dup(0)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # On Windows, loading a library waits for a read of stdin.
            threading.Thread(target=watch, args=(pipe,), daemon=True).start()
        yield


@contextmanager
def undisturbed() -> Iterator[None]:
    asked: list[int] = []
    with _handling(lambda number, _: asked.append(number)):
        yield
    if asked:
        raise KeyboardInterrupt


@contextmanager
def _handling(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    with ExitStack() as stack:
        for number in _SIGNALS:
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
