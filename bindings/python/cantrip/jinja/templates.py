"""Jinja2's `Template`, and what its methods give."""

from __future__ import annotations

import asyncio
import functools
import itertools
import os
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any

from .. import _core
from .._files import unguarded
from ..loaders import Source
from . import _bridge
from .exceptions import TemplateSyntaxError
from .runtime import Borrowed
from .utils import Markup, is_undefined

if TYPE_CHECKING:
    from .environment import Environment

_numbers = itertools.count()


class Template:
    """A compiled template. The constructor takes the source, and then an environment's settings."""

    environment: Environment
    name: str | None
    filename: str | None
    globals: dict[str, Any]
    _origin: Source
    _loaded: tuple[_bridge.Bridge, _core.Handle]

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
        globals: Mapping[str, Any] | None,
    ) -> Template:
        template = object.__new__(cls)
        template.environment, template.name, template._origin = environment, name, source
        template.filename, template.globals = source[1] or "<template>", dict(globals or {})
        template._load()
        return template

    @property
    def _label(self) -> str:
        return str(self._origin[1] or self.name or "<template>")

    @functools.cached_property
    def _alias(self) -> str:
        """A name by which another template can include this one."""
        alias = f"<template {next(_numbers)}>"
        self.environment._unnamed[alias] = self
        return alias

    def _bridge_with_globals(self) -> _bridge.Bridge:
        """What it imports sees only the engine's globals, so it gets an engine of its own."""
        overlay = self.environment.overlay(globals=self.environment.globals | self.globals)
        overlay._unnamed = self.environment._unnamed
        return overlay._bridge()

    def _load(self) -> tuple[_bridge.Bridge, _core.Handle]:
        bridge, text = self.environment._bridge(), self._origin[0]
        self._own = own = self._bridge_with_globals() if self.globals else bridge
        try:
            handle = _core.compile(
                own.handle, self._label, text, own.options(self.name, text), None
            )
        except TemplateSyntaxError as error:
            error.source = text
            raise
        loaded = self._loaded = bridge, handle
        return loaded

    def __reduce__(self) -> tuple[Any, ...]:
        return self._make, (self.environment, self.name, (*self._origin[:2], None), self.globals)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    @property
    def is_up_to_date(self) -> bool:
        return self._origin[2] is None or self._origin[2]()

    render = _core.render

    async def render_async(self, *args: Any, **kwargs: Any) -> str:
        """Renders in a thread. The async functions that it calls run on this loop."""
        loop = asyncio.get_running_loop()

        async def result_of(awaitable: Awaitable[Any]) -> Any:
            return await awaitable

        def render() -> str:
            _bridge.waiting.wait_for = lambda one: asyncio.run_coroutine_threadsafe(
                result_of(one), loop
            ).result()
            try:
                text: str = self.render(*args, **kwargs)
            finally:
                del _bridge.waiting.wait_for
            return text

        return await asyncio.to_thread(render)

    def generate(self, *args: Any, **kwargs: Any) -> Iterator[str]:
        """The whole text as one piece: a render that fails gives none of it."""
        yield self.render(*args, **kwargs)

    async def generate_async(self, *args: Any, **kwargs: Any) -> AsyncIterator[str]:
        yield await self.render_async(*args, **kwargs)

    def stream(self, *args: Any, **kwargs: Any) -> TemplateStream:
        return TemplateStream(self.generate(*args, **kwargs))

    def make_module(self, vars: Mapping[str, Any] | None = None) -> TemplateModule:
        return TemplateModule(self, dict(vars or {}))

    @property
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
    """What a template exports. Its top level runs again for each use."""

    def __init__(self, template: Template, variables: dict[str, Any]) -> None:
        self._template, self._variables = template, template.globals | variables

    def _use(self, action: Any) -> Any:
        """Gives what a function makes of the module, while the engine has that open."""
        environment, results = self._template.environment, []
        source = environment._statement(
            "import _template as m with context"
        ) + environment._statement("do _give(m)")
        # A macro's result is markup as its own template is set, and not as a nameless one is.
        escapes = environment._bridge().options(self._template.name, "")[6]
        source = (
            environment._statement(f"autoescape {escapes}")
            + source
            + environment._statement("endautoescape")
        )
        environment.from_string(source).render(
            self._variables,
            _template=self._template,
            _give=lambda module: results.append(action(module)),
        )
        return results[0]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self._use(lambda module: getattr(module, name))
        return (
            ExportedMacro(self, name)
            if isinstance(value, Borrowed) and not is_undefined(value)
            else value
        )

    def __str__(self) -> str:
        return str(self._use(str))

    def __html__(self) -> Markup:
        return Markup(str(self))


class ExportedMacro:
    def __init__(self, module: TemplateModule, name: str) -> None:
        self._module, self._name = module, name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._module._use(lambda module: getattr(module, self._name)(*args, **kwargs))

    def __getattr__(self, name: str) -> Any:
        return self._module._use(lambda module: getattr(getattr(module, self._name), name))
