# SPDX-License-Identifier: MIT
"""A thread that makes C calls for the main thread.

Python handles a signal only in the main thread, and only between C calls. So the main thread
hands over each call that may wait, and itself waits in a way that Ctrl-C ends.
"""

from __future__ import annotations

import queue
import threading
from collections import deque
from collections.abc import Callable

# A signal that arrives just before a wait begins does not end it, so waits are this short.
_WAIT_SECONDS = 0.1


class Helper(threading.Thread):
    """Runs functions in order. They must not raise."""

    def __init__(self) -> None:
        super().__init__(name="dpu-helper", daemon=True)
        self._unfinished: deque[tuple[Callable[[], None], threading.Lock]] = deque()
        self._go_on: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self.start()

    @property
    def busy(self) -> bool:
        return bool(self._unfinished)

    def run(self) -> None:
        while self._go_on.get():
            while self._unfinished:
                self._unfinished[0][0]()
                # The function, with all that it refers to, is gone before its caller goes on.
                ended = self._unfinished.popleft()[1]
                ended.release()

    def post(self, function: Callable[[], None]) -> threading.Lock:
        """Returns at once, with a lock that is released when the function has run."""
        ended = threading.Lock()
        ended.acquire()
        self._unfinished.append((function, ended))
        self._go_on.put(True)
        return ended

    def call(self, function: Callable[[], None]) -> None:
        """Waits for the function, or for the end of the thread. Ctrl-C ends only the wait."""
        ended = self.post(function)
        while not ended.acquire(timeout=_WAIT_SECONDS) and self.is_alive():
            pass

    def stop(self) -> None:
        """Ends the thread, after the functions that it has been given."""
        self._go_on.put(False)
