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


@types.coroutine
def in_greenlet(render: Callable[[Any], str], variables: object) -> Generator[Any, Any, str]:
    """Calls a function, in which `wait_for` can then pause."""
    if not greenlet:
        return render(variables)
    child = _Render(render)
    child.gr_context = greenlet.getcurrent().gr_context
    given = child.switch(variables)
    while not child.dead:
        try:
            answer = yield given
        except BaseException as error:
            given = child.throw(error)
        else:
            given = child.switch(answer)
    text: str = given
    return text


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
