"""What a run gave."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Event = dict[str, Any]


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
    _state: Callable[[], dict[str, Any]] | None = field(default=None, repr=False, compare=False)

    @functools.cached_property
    def state(self) -> dict[str, Any] | None:
        """The state as this run left it; None with a store. It is made when first asked for."""
        return self._state() if self._state else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"state": self.state, "_state": None}


def grammar_of(result: dict[str, Any]) -> str:
    """A grammar's text. Each keyword that it does not enforce is a warning."""
    for event in result["events"]:
        warnings.warn(event["message"], stacklevel=3)
    text: str = result["text"]
    return text
