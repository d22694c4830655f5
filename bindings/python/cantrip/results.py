"""What a run gave."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import _core
from .environment import Environment, position

Event = dict[str, Any]
APIS = ("openai", "responses", "anthropic")


@functools.cache
def plain_engine() -> _core.Handle:
    """An engine with nothing added, for work that calls no function of the program's."""
    return _plain_environment._engine().handle


_plain_environment = Environment()


@dataclass(frozen=True)
class Result:
    """The three views and the events. A field that the run does not have is None."""

    text: str
    history: str
    display: str
    events: list[Event]
    messages: list[dict[str, Any]] | None = None
    spans: list[dict[str, Any]] | None = None
    template: dict[str, str] | None = None
    finish: str | None = None
    usage: dict[str, int] | None = None
    refusal: str | None = None
    next: list[str] = field(default_factory=list)
    tokens: int | None = None
    estimated: bool | None = None
    _prompt: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    _root: str | None = field(default=None, repr=False, compare=False)
    _state: Callable[[], dict[str, Any]] | None = field(default=None, repr=False, compare=False)

    @functools.cached_property
    def state(self) -> dict[str, Any] | None:
        """The state as this run left it; None with a store. It is made when first asked for."""
        return self._state() if self._state else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"state": self.state, "_state": None}

    def request(self, format: str = "openai") -> dict[str, Any]:
        """A prompt as the body of a request, without `model` and the sampling settings."""
        if self._prompt is None:
            raise ValueError("only the result of a render has a request")
        session = _core.new_session(plain_engine(), root=self._root)
        api = position("format", format, APIS)
        # The request shares parts with the prompt, and the caller may change it.
        return _core.make_request(session, copy.deepcopy(self._prompt), api)
