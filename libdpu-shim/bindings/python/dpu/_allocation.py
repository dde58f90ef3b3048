# SPDX-License-Identifier: MIT
"""What the sets of one allocation share: its calls, its queued jobs and its end."""

from __future__ import annotations

import atexit
import itertools
import os
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from . import _native
from ._helper import Helper
from ._native import DpuError, lib

T = TypeVar("T")

_FREED = "these DPUs have been freed"
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1e-4, 0.02

_keys = itertools.count(1)
_allocations: weakref.WeakSet[Allocation] = weakref.WeakSet()
# For each queued job or callback, the Allocation._activities that has its key.
_holders: dict[int, dict[int, Any]] = {}


class _ThisThread(threading.local):
    # The allocation whose callback it is in.
    called_back: Allocation | None = None
    # The library is waiting for it, so it must not wait for the library.
    in_library = False


_this_thread = _ThisThread()


def _forget(key: int) -> None:
    del _holders.pop(key)[key]


def _end_job(key: int) -> None:
    outer, _this_thread.in_library = _this_thread.in_library, True
    _forget(key)
    _this_thread.in_library = outer


def _call_back(_set: _native.Set, index: int, key: int) -> int:
    outer, _this_thread.in_library = _this_thread.in_library, True
    code: int = _holders[key][key](index)
    _this_thread.in_library = outer
    return code


_job_done, _no_release = _native.Done(_end_job), _native.Done(0)
_dispatch = _native.Callback(_call_back)


class Allocation:
    """The DPUs are freed by close(), or with the last reference to this object.

    KeyboardInterrupt can strike the main thread between any two instructions. So this class takes
    no lock that it would have to release, and the helper does all that must not stop halfway.
    """

    def __init__(self) -> None:
        self._c_set: _native.Set | None = None
        self._closing = threading.Lock()
        self._inherited = False
        # A call in progress has its thread here, and a queued job what it needs.
        self._activities: dict[int, Any] = {}
        # Something has been queued since the last sync(), so any call may have to wait.
        self._unsynced = False
        # The helper's last call waits for its result, instead of queuing a job.
        self._helper_awaits = False
        self._helper_errors: list[BaseException] = []
        self._callback_errors: list[BaseException] = []
        self._helper = Helper()
        _allocations.add(self)

    def open(self, allocate: Callable[[_native.Set], Any]) -> _native.Set:
        c_set = _native.Set()

        def work() -> None:
            _native.check(allocate(c_set))
            self._c_set = c_set

        try:
            self.run(work)
        except BaseException:
            # After Ctrl-C, the allocation may still succeed.
            self._helper.post(self.close_unattended)
            raise
        return c_set

    def _check_usable(self) -> None:
        if self._inherited:
            raise DpuError("these DPUs belong to the process that this one was forked from")
        # Queued callbacks still run while the allocation is being freed.
        if self._closing.locked() and _this_thread.called_back is not self:
            raise DpuError(_FREED)

    def _run_here(self, work: Callable[[], T]) -> T:
        key = next(_keys)
        try:
            self._activities[key] = threading.current_thread()
            self._check_usable()
            return work()
        finally:
            self._activities.pop(key, None)

    def _run_on_helper(self, work: Callable[[], T], awaits: bool) -> T:
        results: list[T] = []

        def attempt() -> None:
            # The error of a call that was interrupted goes to the next one, which is not made.
            if not self._helper_errors:
                try:
                    results.append(self._run_here(work))
                except BaseException as error:
                    self._helper_errors.append(error)

        self._check_usable()
        self._helper_awaits = awaits
        self._helper.call(attempt)
        if results:
            return results[0]
        raise self._helper_errors.pop() if self._helper_errors else DpuError(_FREED)

    def _is_quiet(self) -> bool:
        return not (self._unsynced or self._activities or self._helper.busy or self._helper_errors)

    def run(self, work: Callable[[], T], brief: bool = False, awaits: bool = True) -> T:
        """Keeps the DPUs allocated during `work`. If `brief`, it waits only for earlier jobs."""
        if threading.get_ident() != threading.main_thread().ident or (brief and self._is_quiet()):
            return self._run_here(work)
        return self._run_on_helper(work, awaits)

    def _hold(self, needed: object) -> int:
        key = next(_keys)
        self._activities[key] = needed
        _holders[key] = self._activities
        return key

    def submit(
        self, call: Callable[[int], Any], needed: object, queued: bool, brief: bool = False
    ) -> None:
        """Makes a C call, and keeps `needed` until its job has ended or been discarded."""

        def call_and_wait() -> None:
            key = self._hold(needed)
            try:
                self.check(call(key))
            finally:
                _forget(key)

        def queue() -> None:
            key = self._hold(needed)
            if lib.dpu_shim_set_release(_job_done, key):
                _forget(key)
                raise MemoryError
            try:
                self.check(call(key))
            finally:
                self._unsynced = True
                lib.dpu_shim_set_release(_no_release, None)

        if queued:
            self.run(queue, awaits=False)
        elif brief:
            self.run(lambda: self.check(call(0)), brief=True)
        else:
            self.run(call_and_wait)

    def call_back(self, c_set: _native.Set, body: Callable[[int], object], flags: int) -> None:
        def contained(index: int) -> int:
            outer, _this_thread.called_back = _this_thread.called_back, self
            try:
                body(index)
            except BaseException as error:
                if not self._callback_errors:
                    self._callback_errors.append(error)
                return _native.ERR_INTERNAL
            finally:
                _this_thread.called_back = outer
            return 0

        queued = bool(flags & _native.CALLBACK_ASYNC)
        self.submit(lambda key: lib.dpu_callback(c_set, _dispatch, key, flags), contained, queued)

    def sync(self, c_set: _native.Set) -> None:
        def work() -> None:
            # A callback's own sync() does not wait for what is queued behind it.
            if c_set is self._c_set and not _this_thread.called_back:
                self._unsynced = False
            code = lib.dpu_sync(c_set)
            if code:
                self._unsynced = True
            self.check(code, waited=True)

        self.run(work)

    def check(self, code: int, waited: bool = False) -> None:
        """Raises what a callback raised, if this call failed or waited; else its own error."""
        if (code or waited) and _this_thread.called_back is not self:
            errors, self._callback_errors = self._callback_errors, []
            if errors and isinstance(errors[0], DpuError):
                raise errors.pop(0)
            if errors:
                raise DpuError(f"a callback raised {errors[0]!r}") from errors.pop(0)
        _native.check(code)

    def _wait_for_others(self) -> None:
        this, pause = threading.current_thread(), _FIRST_PAUSE_SECONDS
        while any(other is not this for other in list(self._activities.values())):
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def close(self, cancel: bool = False) -> None:
        """Frees the DPUs after their queued work, or with `cancel` in place of it."""
        if _this_thread.called_back is self:
            raise DpuError("a callback cannot free its own DPUs")
        if self._inherited:
            self._check_usable()
        if not self._closing.acquire(blocking=False):
            return
        self._helper.stop()
        if self._c_set is None:
            return
        # If the main thread is here while the helper waits for it, Ctrl-C has ended that wait.
        if threading.current_thread() is threading.main_thread():
            cancel = cancel or (self._helper.busy and self._helper_awaits)

        finished = False
        try:
            if not cancel:
                self._wait_for_others()
                finished = True
        finally:
            if not finished:
                lib.dpu_shim_cancel(self._c_set)
                self._wait_for_others()
            code = lib.dpu_free(self._c_set)
        if finished and self._helper_errors:
            raise self._helper_errors.pop()
        if finished:
            self.check(code, waited=True)

    def leave(self, exception: object) -> None:
        """Ends a `with` block, which a forked child may leave too."""
        if not self._inherited:
            self.close(cancel=isinstance(exception, KeyboardInterrupt))

    def close_unattended(self, exception: object = None) -> None:
        """Closes where no caller is left to catch a failure."""
        try:
            self.leave(exception)
        except DpuError as error:
            warnings.warn(f"DPUs that were never freed had failed: {error}", RuntimeWarning, 1)

    def close_at_exit(self) -> None:
        """The library must not call back, or use a buffer, once the interpreter has gone."""
        if self._c_set is not None and (self._unsynced or self._helper.busy or self._helper_errors):
            self.close_unattended(getattr(sys, "last_value", None))

    def disown(self) -> None:
        self._inherited = True

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if is_finalizing() or "_helper" not in vars(self) or self._closing.locked():
            return
        if _this_thread.in_library:
            self._helper.post(self.close_unattended)
        else:
            self.close_unattended()


@atexit.register
def _finish_queued_work() -> None:
    for allocation in list(_allocations):
        allocation.close_at_exit()
    # A set that was dropped on a thread of the library is closed by its helper.
    while any(thread.busy for thread in threading.enumerate() if isinstance(thread, Helper)):
        time.sleep(_LONGEST_PAUSE_SECONDS)


def _disown_all() -> None:
    _holders.clear()
    for allocation in _allocations:
        allocation.disown()


os.register_at_fork(after_in_child=_disown_all)
