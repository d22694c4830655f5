"""Calling a program's commands for a run: checking arguments, and outliving what they raise."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from .errors import CommandError
from .tools import Tool, to_result

if TYPE_CHECKING:  # these are slow to import, and only async code needs them
    import asyncio
    from concurrent.futures import Future

T = TypeVar("T")
_running: contextvars.ContextVar[Calls | None] = contextvars.ContextVar("calls", default=None)
# In a thread of `in_thread`: the calls whose task may be cancelled.
_awaited: contextvars.ContextVar[Calls | None] = contextvars.ContextVar("awaited", default=None)
# For how long a cancelled task waits for a run that is in no tool.
_GRACE_SECONDS = 0.5


def _check_arguments(name: str, function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return
    try:
        signature.bind(**arguments)
    except TypeError as problem:
        names = ", ".join(signature.parameters) or "no arguments"
        raise CommandError(f"{name} was not run: {problem}; it takes {names}") from None


class Calls:
    """The calls of one run.

    To the library, a function that raises has only failed, so the run still commits what ran before
    it. The exception is raised again after that. An interrupt, such as KeyboardInterrupt, cancels
    the run instead. Async functions run together, on `loop`.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._loop = loop
        self._own_thread: threading.Thread | None = None
        self._tasks: list[asyncio.Future[Any]] = []
        self._is_cancelled = False
        self._sessions: list[_core.Handle] = []
        self.exception: BaseException | None = None
        self.left_tool: float | None = 0.0  # when it last did; None while it is in one

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        token = _running.set(self)
        try:
            yield
        except Exception:
            if self.exception is None:
                raise
        finally:
            _running.reset(token)
            self._stop_own_loop()
        if self.exception is not None:
            raise self.exception

    def _attempt(self, name: str, work: Callable[[], Any]) -> Any:
        try:
            self.left_tool = None
            return work()
        except CommandError:
            raise
        except Exception as exception:
            self.exception = self.exception or exception
            # Its message is for the program's makers, and may hold what a model must not see.
            raise CommandError(f"{name} failed with {type(exception).__name__}") from None
        finally:
            self.left_tool = time.monotonic()

    def serve(self, name: str, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        """The result, or for an async function a function that waits for it."""
        if self.exception is not None or self._is_cancelled:
            raise CommandError(f"{name} was not run, since the reply was stopped before it")
        write: Callable[[Any], Any] = to_result
        if isinstance(function, Tool):
            arguments = self._attempt(name, functools.partial(function.convert, arguments))
            write = functools.partial(to_result, write=function.write)
        else:
            _check_arguments(name, function, arguments)
        result = self._attempt(name, functools.partial(function, **arguments))
        if not inspect.isawaitable(result):
            return self._attempt(name, functools.partial(write, result))
        return functools.partial(self._collect, name, self._start(result), write)

    def _collect(
        self,
        name: str,
        future: Future[Any],
        write: Callable[[Any], Any],
        only_if_ready: bool = False,
    ) -> Any:
        if only_if_ready and not future.done():
            raise InterruptedError(f"{name} has not ended")
        return self._attempt(name, lambda: write(future.result()))

    def _start(self, awaitable: Awaitable[Any]) -> Future[Any]:
        import asyncio
        from concurrent.futures import Future

        future: Future[Any] = Future()

        async def run() -> None:
            try:
                future.set_result(await awaitable)
            except BaseException as exception:
                future.set_exception(exception)

        def finish(task: asyncio.Future[None]) -> None:
            if not future.done():  # it was cancelled before its first step
                getattr(awaitable, "close", bool)()
                future.set_exception(asyncio.CancelledError())

        def start() -> None:
            self._tasks.append(asyncio.ensure_future(run()))
            self._tasks[-1].add_done_callback(finish)
            if self._is_cancelled:
                self._tasks[-1].cancel()

        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._own_thread = threading.Thread(target=self._loop.run_forever, daemon=True)
            self._own_thread.start()
        self._loop.call_soon_threadsafe(start)
        return future

    def watch(self, session: _core.Handle) -> None:
        self._sessions.append(session)
        if self._is_cancelled:
            _core.cancel(session)

    def cancel(self) -> None:
        """Stops the runs and the async functions, and starts no more. Call it on the loop, once."""
        self._is_cancelled = True
        for session in self._sessions:
            _core.cancel(session)
        for task in self._tasks:
            task.cancel()

    def _stop_own_loop(self) -> None:
        if not self._own_thread or not self._loop:
            return
        import asyncio

        async def wind_up() -> None:
            self.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(wind_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._own_thread.join()
        self._loop.close()


def serve(name: str, function: Callable[..., Any], /, **arguments: Any) -> Any:
    """What the library calls for a command."""
    calls = _running.get()
    if calls is not None:
        return calls.serve(name, function, arguments)
    calls = Calls()
    with calls.running():
        result = calls.serve(name, function, arguments)
        return result() if callable(result) else result


def watch(session: _core.Handle) -> None:
    """Has a run stopped if a task awaits it, and that task is cancelled."""
    calls = _awaited.get()
    if calls is not None:
        calls.watch(session)


async def _wind_down(calls: Calls, ended: asyncio.Future[None]) -> None:
    """Waits for a cancelled run to record its tools. A run that is stuck in the platform's own
    database is left behind: it can commit nothing but that record."""
    import asyncio

    cancelled = time.monotonic()
    while not ended.done():
        left_tool = calls.left_tool
        if left_tool is not None and time.monotonic() > max(cancelled, left_tool) + _GRACE_SECONDS:
            return
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.wait([ended], timeout=_GRACE_SECONDS / 5)


async def in_thread(work: Callable[[Calls], T]) -> T:
    """Does a run without blocking the loop. Cancelling the task cancels the run.

    The thread is its own: one from the loop's pool would wait for tools that may need that pool.
    """
    import asyncio
    from concurrent.futures import Future

    loop = asyncio.get_running_loop()
    ended: asyncio.Future[None] = loop.create_future()
    calls, result = Calls(loop), Future[T]()

    def run() -> None:
        _awaited.set(calls)
        try:
            result.set_result(work(calls))
        except BaseException as exception:
            result.set_exception(exception)
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(ended.set_result, None)

    threading.Thread(target=contextvars.copy_context().run, args=(run,)).start()
    try:
        await asyncio.shield(ended)
    except asyncio.CancelledError:
        calls.cancel()
        await _wind_down(calls, ended)
        raise
    return result.result()
