# SPDX-License-Identifier: MIT
"""What the sets of one allocation share: its end, and its queued callbacks."""

from __future__ import annotations

import atexit
import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import _native
from ._native import DpuError, lib


@dataclass
class _Pending:
    allocation: Allocation
    body: Callable[[int], object]
    calls_left: int


# A callback, with all that it refers to, is kept until its last call or its allocation's end.
_pending: dict[int, _Pending] = {}
_keys = itertools.count(1)
_this_thread = threading.local()


def _dispatch(_set: _native.Set, index: int, key: int) -> int:
    return _pending[key].allocation.run_callback(key, index)


_DISPATCH = _native.Callback(_dispatch)


class Allocation:
    def __init__(self, c_set: _native.Set) -> None:
        self._c_set = c_set
        self._changed = threading.Condition()
        self._nr_uses = 0
        self._closing = False
        self._failure: BaseException | None = None

    def _in_callback(self) -> bool:
        return getattr(_this_thread, "allocation", None) is self

    @contextmanager
    def use(self) -> Iterator[None]:
        """Keeps the DPUs allocated during one call."""
        with self._changed:
            # Queued callbacks still run while the allocation is being freed.
            if self._closing and not self._in_callback():
                raise DpuError("these DPUs have been freed")
            self._nr_uses += 1
        try:
            yield
        finally:
            with self._changed:
                self._nr_uses -= 1
                self._changed.notify_all()

    def close(self) -> None:
        if self._in_callback():
            raise DpuError("a callback cannot free its own DPUs")
        with self._changed:
            if self._closing:
                return
            self._closing = True
            self._changed.wait_for(lambda: not self._nr_uses)
        code = lib.dpu_free(self._c_set)
        for key, pending in _pending.copy().items():
            if pending.allocation is self:
                del _pending[key]
        self.check(code, waited=True)

    def check(self, code: int, waited: bool = False) -> None:
        """Raises what a callback raised, if this call failed or waited; else its own error."""
        failure = None
        if (code or waited) and not self._in_callback():
            with self._changed:
                failure, self._failure = self._failure, None
        if isinstance(failure, DpuError):
            raise failure
        if failure is not None:
            raise DpuError(f"a callback raised {failure!r}") from failure
        _native.check(code)

    def call(
        self, c_set: _native.Set, body: Callable[[int], object], nr_calls: int, flags: int
    ) -> None:
        key = next(_keys)
        _pending[key] = _Pending(self, body, nr_calls)
        self.check(lib.dpu_callback(c_set, _DISPATCH, key, flags))

    def run_callback(self, key: int, index: int) -> int:
        """Runs on a thread of the library, where an exception must not escape."""
        pending, outer = _pending[key], getattr(_this_thread, "allocation", None)
        _this_thread.allocation = self
        try:
            pending.body(index)
        except BaseException as failure:
            with self._changed:
                if self._failure is None:
                    self._failure = failure
            return _native.ERR_INTERNAL
        finally:
            _this_thread.allocation = outer
            with self._changed:
                pending.calls_left -= 1
                if not pending.calls_left:
                    del _pending[key]
        return 0


@atexit.register
def _finish_queued_work() -> None:
    """The library must not call back, or use a buffer, once the interpreter has gone."""
    for allocation in {pending.allocation for pending in _pending.copy().values()}:
        allocation.close()
