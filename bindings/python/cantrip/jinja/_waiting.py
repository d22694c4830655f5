"""Waiting, from inside a render.

A render is a call into C, which cannot be a coroutine. So `render_async` runs it in a greenlet on
the caller's thread. Where what it awaits must pause, the greenlet switches back to the coroutine,
which pauses in its place.
"""

import inspect
import threading
import types
from collections.abc import AsyncIterable, Awaitable, Callable, Generator, Iterator
from typing import Any

try:
    import greenlet
except ImportError:
    greenlet = None

# Who is running: no two threads or greenlets give equal results.
current_user: Callable[[], object] = greenlet.getcurrent if greenlet else threading.get_ident
_Render: Any = type("Render", (greenlet.greenlet,), {}) if greenlet else None


class _Idle(threading.local):
    """Starting a greenlet costs more than a small render, so each thread keeps one for reuse."""

    child: Any = None


_idle = _Idle()


class _Job:
    """One render, and how it ended."""

    is_over = False
    text = ""
    error: BaseException | None = None

    def __init__(self, render: Callable[[Any], str], variables: object) -> None:
        self.render, self.variables = render, variables

    def run(self) -> None:
        try:
            self.text = self.render(self.variables)
        except BaseException as error:
            self.error = error
            if isinstance(error, greenlet.GreenletExit):
                raise
        finally:
            self.is_over = True


def _serve(jobs: list[_Job]) -> None:
    """Runs in a greenlet. Each job comes in a list, so that nothing here holds it afterwards."""
    while True:
        jobs.pop().run()
        jobs = greenlet.getcurrent().parent.switch()


@types.coroutine
def in_greenlet(render: Callable[[Any], str], variables: object) -> Generator[Any, Any, str]:
    """Calls a function, in which `wait_for` can then pause."""
    if not greenlet:
        return render(variables)
    job, caller = _Job(render, variables), greenlet.getcurrent()
    child, _idle.child = _idle.child or _Render(_serve), None
    child.parent, child.gr_context = caller, caller.gr_context
    given = child.switch([job])
    while not job.is_over:
        try:
            answer = yield given
        except BaseException as error:
            given = child.throw(error)
        else:
            given = child.switch(answer)
    if not child.dead:
        child.gr_context, _idle.child = None, child
    try:
        if job.error is not None:
            raise job.error
        return job.text
    finally:
        job.error = None  # its traceback leads back to the job


def _pause(signal: object) -> object:
    """Passes what a coroutine has yielded to the event loop, and gives the loop's answer."""
    if not greenlet:
        raise RuntimeError("a template that waits needs greenlet: pip install 'cantrip[async]'")
    child = greenlet.getcurrent()
    if not isinstance(child, _Render):
        raise RuntimeError("this template waits, so it needs `await template.render_async(…)`")
    return child.parent.switch(signal)


async def _result_of(awaitable: Awaitable[Any]) -> Any:
    return await awaitable


def wait_for(value: Any) -> Any:
    """The result of an awaitable. Any other value is given back."""
    if not isinstance(value, types.CoroutineType):
        if not inspect.isawaitable(value):
            return value
        value = _result_of(value)
    resume, answer = value.send, None
    while True:
        try:
            signal = resume(answer)
        except StopIteration as stop:
            return stop.value
        try:
            resume, answer = value.send, _pause(signal)
        except BaseException as error:
            resume, answer = value.throw, error


def wait_through(items: AsyncIterable[Any]) -> Iterator[Any]:
    iterator = aiter(items)
    while True:
        try:
            item = wait_for(anext(iterator))
        except StopAsyncIteration:
            return
        yield item


async def resolved(value: object) -> object:
    return value
