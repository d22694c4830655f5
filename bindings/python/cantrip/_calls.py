"""Calling a program's commands for a run: checking arguments, and outliving what they raise."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import CommandError
from .tools import Tool, to_json_value

if TYPE_CHECKING:  # these are slow to import, and only async code needs them
    import asyncio
    from concurrent.futures import Future

T = TypeVar("T")
_running: contextvars.ContextVar[Calls | None] = contextvars.ContextVar("calls", default=None)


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
    it. The exception is raised again after that. Async functions run together, on `loop`.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._loop = loop
        self._own_thread: threading.Thread | None = None
        self._tasks: list[asyncio.Future[Any]] = []
        self._is_cancelled = False
        self.exception: BaseException | None = None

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
            return work()
        except CommandError:
            raise
        except BaseException as exception:
            self.exception = self.exception or exception
            # Its message is for the program's makers, and may hold what a model must not see.
            raise CommandError(f"{name} failed with {type(exception).__name__}") from None

    def serve(self, name: str, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        """The result, or for an async function a function that waits for it."""
        if self.exception is not None or self._is_cancelled:
            raise CommandError(f"{name} was not run, since the reply was stopped before it")
        _check_arguments(name, function, arguments)
        if isinstance(function, Tool):
            arguments = function.convert(arguments)
        result = self._attempt(name, functools.partial(function, **arguments))
        if not inspect.isawaitable(result):
            return self._attempt(name, functools.partial(to_json_value, result))
        future = self._start(result)
        return functools.partial(self._attempt, name, lambda: to_json_value(future.result()))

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

    def cancel(self) -> None:
        """Stops the async functions, and starts no more. Call it on the loop."""
        self._is_cancelled = True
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


async def in_thread(work: Callable[[Calls], T]) -> T:
    """Does a run without blocking the loop. If cancelled, it still waits until the run has ended.

    The thread is its own: one from the loop's pool would wait for tools that may need that pool.
    """
    import asyncio
    from concurrent.futures import Future

    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    calls, result = Calls(loop), Future[T]()

    def run() -> None:
        try:
            result.set_result(work(calls))
        except BaseException as exception:
            result.set_exception(exception)

    result.add_done_callback(lambda _: loop.call_soon_threadsafe(ended.set))
    threading.Thread(target=contextvars.copy_context().run, args=(run,)).start()
    cancellation = None
    while not ended.is_set():
        try:
            await ended.wait()
        except asyncio.CancelledError as error:
            cancellation = error
            calls.cancel()
    if cancellation is not None:
        raise cancellation
    return result.result()
