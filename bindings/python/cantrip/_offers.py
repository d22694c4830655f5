"""The functions that prompts offer as tools, and the ids by which a reply finds them again.

The state remembers a list of ids for each offered function, and a reply runs the first that its
process has. So an id must stand for that very function and no other:

- A random id stands for one function object. Only the conversation that offered it knows the id.
- A function of the environment's also has an id made from its name and its code. Another worker
  that runs the same program has the same id for it.
"""

from __future__ import annotations

import functools
import hashlib
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._calls import serve
from .tools import Tool

# True for the environment's own, or names of commands, functions and schemas.
Tools = bool | Iterable[str | Callable[..., Any] | Mapping[str, Any]] | None


@dataclass(frozen=True)
class Function:
    """A function as it is offered: by this name, and with these ids."""

    name: str
    tool: Tool
    ids: tuple[str, ...]

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        declared = {**self.tool.schema["function"], "name": self.name}
        return {**self.tool.schema, "function": declared, "$function": list(self.ids)}

    def server(self) -> Callable[..., Any]:
        return functools.partial(serve, self.name, self.tool)


def _random_id() -> str:
    return os.urandom(12).hex()


def _portable_id(name: str, function: Any) -> str:
    """The module is left out, since a script's is `__main__` in one process and not in another."""
    inner = inspect.unwrap(getattr(function, "func", function))
    facts: list[object] = [name, getattr(inner, "__qualname__", type(inner).__qualname__)]
    if code := getattr(inner, "__code__", None):
        constants = [one for one in code.co_consts if isinstance(one, (str, int, float))]
        facts += [code.co_code, code.co_names, constants]
    return hashlib.blake2b(repr(facts).encode(), digest_size=12).hexdigest()


def _registered_function(name: str, tool: Tool) -> Function:
    portable = _portable_id(name, tool.function)
    # Local functions and methods with the same code may still differ in what they are bound to.
    is_plain = inspect.isfunction(tool.function) and "<" not in tool.function.__qualname__
    return Function(name, tool, (portable,) if is_plain else (_random_id(), portable))


class Registered:
    """The tools of an environment, as it was at one moment."""

    def __init__(self, commands: Mapping[str, Any]) -> None:
        self._commands = commands
        self.functions = {
            name: _registered_function(name, command)
            for name, command in commands.items()
            if isinstance(command, Tool)
        }
        self.servers = {id: one.server() for one in self.functions.values() for id in one.ids}

    @functools.cached_property
    def everything(self) -> list[Function | Mapping[str, Any]]:
        """What `tools=True` offers. A plain command needs no id, since its name finds it."""
        return [
            self.functions.get(name) or Tool(command, name).schema
            for name, command in self._commands.items()
        ]


class Offer:
    """The tools of one prompt: `tools` is the library's setting, and `functions` are among them."""

    def __init__(self, tools: Tools, registered: Registered, known: Iterable[Function]) -> None:
        """A function that is among those `known` keeps its ids."""
        self.tools: list[Any] | bool | None
        self.functions: list[Function] = []
        if tools is None or tools is False:
            self.tools = tools
            return
        candidates = [*registered.functions.values(), *known]
        if tools is True:
            chosen = registered.everything
        else:
            chosen = [_choose(tool, registered, candidates) for tool in tools]
        self.functions = [one for one in chosen if isinstance(one, Function)]
        self.tools = [one.schema if isinstance(one, Function) else one for one in chosen]


def _choose(tool: Any, registered: Registered, candidates: list[Function]) -> Any:
    """A Function; or else a built-in's name or a schema, which the library reads."""
    if isinstance(tool, str):
        return registered.functions.get(tool, tool)
    if not callable(tool):
        return tool.model_dump() if hasattr(tool, "model_dump") else tool
    for candidate in candidates:
        if tool in (candidate.tool, candidate.tool.function):
            return candidate
    made = tool if isinstance(tool, Tool) else Tool(tool)
    return Function(made.name, made, (_random_id(),))


def servers(registered: Registered, offered: Iterable[Function]) -> dict[str, Any]:
    """The library's setting `functions`."""
    return registered.servers | {one.ids[0]: one.server() for one in offered}
