"""Jinja2's `Template`, and what its methods give."""

from __future__ import annotations

import asyncio
import functools
import os
import threading
from collections import ChainMap
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any

from .. import _core
from .._files import unguarded
from ..loaders import Source
from ._rules import Rules, Snapshot, Syntax
from ._waiting import in_greenlet
from .exceptions import TemplateSyntaxError
from .utils import Markup, missing

if TYPE_CHECKING:
    from .environment import Environment

# trim_blocks, lstrip_blocks, keep_trailing_newline and autoescape.
Flags = tuple[bool, bool, bool, bool]
# What a template keeps when its environment changes: those, its delimiters and its hooks.
Settings = tuple[Syntax, Flags, int]
_JINJA_DIALECT, _PROMPT_STAGE = 1, 0


def options_of(flags: Flags, hooks: int) -> _core.Options:
    """Whether a render is strict is among its rules, since that may change later."""
    return _JINJA_DIALECT, _PROMPT_STAGE, False, *flags, hooks


class Template(_core.Renderer):
    """A compiled template. The constructor takes the source, and then an environment's settings."""

    environment: Environment
    name: str | None
    filename: str | None
    _globals: Any
    _origin: Source
    _settings: Settings
    _loaded: tuple[Snapshot, _core.Handle, Rules]
    # An engine and hooks, and what was compiled for them.
    _compiled: tuple[_core.Handle, int, _core.Handle] | None = None

    def __new__(cls, source: str, *args: Any, **settings: Any) -> Any:
        from .environment import Environment

        return Environment(*args, **settings).from_string(source, template_class=cls)

    def __init__(self, *args: Any, **settings: Any) -> None:
        """`__new__` has done all."""

    @classmethod
    def _make(
        cls,
        environment: Environment,
        name: str | None,
        source: Source,
        globals: Any,
        settings: Settings,
    ) -> Template:
        template = object.__new__(cls)
        template.environment, template.name, template._origin = environment, name, source
        template.filename, template._globals = source[1] or "<template>", globals
        template._settings = settings
        template._load()
        return template

    def _compile(self, engine: _core.Handle, options: _core.Options) -> _core.Handle:
        text, filename, _ = self._origin
        try:
            label = str(filename or self.name or "<template>")
            return _core.compile(engine, label, text, options, None)
        except TemplateSyntaxError as error:
            error.name, error.filename, error.source = self.name, filename, text
            raise

    def _load(self) -> tuple[Snapshot, _core.Handle, Rules]:
        """Takes up the environment's functions and rules as they are now."""
        snapshot, (syntax, flags, hooks) = self.environment._snapshot(), self._settings
        engine, hooks, compiled = snapshot.engine(syntax), hooks | snapshot.hooks, self._compiled
        if compiled is None or compiled[:2] != (engine, hooks):
            handle = self._compile(engine, options_of(flags, hooks))
            compiled = self._compiled = engine, hooks, handle
        mappings = self._globals.maps if type(self._globals) is ChainMap else [self._globals]
        rules = Rules(*snapshot.environment_rules, self.name, mappings)
        loaded = self._loaded = snapshot, compiled[2], rules
        return loaded

    @property
    def globals(self) -> Any:
        return self._globals

    @globals.setter
    def globals(self, globals: Any) -> None:
        self._globals = globals
        self._load()

    def __reduce__(self) -> tuple[Any, ...]:
        origin = *self._origin[:2], None
        return self._make, (self.environment, self.name, origin, self._globals, self._settings)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    @property
    def is_up_to_date(self) -> bool:
        return self._origin[2] is None or self._origin[2]()

    async def render_async(self, /, *args: Any, **kwargs: Any) -> str:
        """Renders on the caller's thread, and pauses where the template must wait."""
        return await in_greenlet(self._render_here, dict(*args, **kwargs))

    def _render_in_loop(self, variables: dict[str, Any]) -> str:
        """`render`, in an async environment."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            return self._render_here(variables)
        return asyncio.run(self.render_async(variables))

    def generate(self, *args: Any, **kwargs: Any) -> Iterator[str]:
        """The whole text as one piece: a render that fails gives none of it."""
        yield self.render(*args, **kwargs)

    async def generate_async(self, *args: Any, **kwargs: Any) -> AsyncIterator[str]:
        yield await self.render_async(*args, **kwargs)

    def stream(self, *args: Any, **kwargs: Any) -> TemplateStream:
        return TemplateStream(self.generate(*args, **kwargs))

    def make_module(
        self,
        vars: Mapping[str, Any] | None = None,
        shared: bool = False,
        locals: Mapping[str, Any] | None = None,
    ) -> TemplateModule:
        return TemplateModule(self, {**(vars or {}), **(locals or {})})

    @functools.cached_property
    def module(self) -> TemplateModule:
        return self.make_module()


class TemplateStream:
    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self.buffered = pieces, False

    def __iter__(self) -> TemplateStream:
        return self

    def __next__(self) -> str:
        return next(self._pieces)

    def enable_buffering(self, size: int = 5) -> None:
        self.buffered = True

    def disable_buffering(self) -> None:
        self.buffered = False

    def dump(
        self,
        fp: str | os.PathLike[str] | IO[Any],
        encoding: str | None = None,
        errors: str = "strict",
    ) -> None:
        text = "".join(self)
        if isinstance(fp, (str, os.PathLike)):
            with open(unguarded(fp), "wb") as file:
                file.write(text.encode(encoding or "utf-8", errors))
        else:
            fp.write(text.encode(encoding, errors) if encoding else text)


class TemplateModule:
    """What a template exports. Its top level has run once, and threads take turns in its macros."""

    def __init__(self, template: Template, variables: dict[str, Any]) -> None:
        self.__name__ = template.name
        self._exports = _core.open_module(template._loaded, variables, threading.RLock())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if (value := getattr(self._exports, name, missing)) is missing:
            raise AttributeError(f"the template {self.__name__!r} exports no {name!r}")
        setattr(self, name, value)
        return value

    def __str__(self) -> str:
        return str(self._exports)

    def __html__(self) -> Markup:
        return Markup(str(self))

    def __repr__(self) -> str:
        return f"<TemplateModule {self.__name__!r}>"
