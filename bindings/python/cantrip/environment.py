"""Environments and their templates."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from typing import Any, TypeVar, overload

from . import _core
from ._calls import serve
from ._offers import Registered
from ._values import UNDEFINED
from .errors import TemplateNotFound
from .loaders import BundleLoader, FileSystemLoader, Finder, Loader, check_loader
from .tools import Tool

Function = TypeVar("Function", bound=Callable[..., Any])
_COMMAND, _TOOL = 3, 6  # the roles of what is in `Environment.commands`: see engine.c


@functools.cache
def plain_engine() -> _core.Handle:
    """An engine with nothing added, for work that calls no function of the program's."""
    return _core.new_engine((), [], None, {})


def _row(role: int, name: str, value: Any) -> tuple[object, ...]:
    """One item of a registry, as engine.c takes it."""
    if role != _COMMAND:
        return role, name, value
    server = functools.partial(serve, name, value)
    if not isinstance(value, Tool):
        return role, name, server
    declared = value.schema["function"]
    return _TOOL, name, server, declared.get("description"), json.dumps(declared["parameters"])


class Registry(MutableMapping[str, Any]):
    """What you have added of one kind. A change reaches templates that exist already."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._items: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        return self._items[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if hasattr(value, "jinja_pass_arg"):
            raise TypeError(f"{name!r} asks for Jinja2's context, which Cantrip does not have")
        self._items[name] = value
        self._environment._current = None

    def __delitem__(self, name: str) -> None:
        del self._items[name]
        self._environment._current = None

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


class Engine(_core.Snapshot):
    """An environment as it was at one moment. It keeps alive all that the library borrows."""

    def __init__(self, environment: Environment, bundle: bytes | None = None) -> None:
        self.rows = tuple(
            _row(role, name, value)
            for role, registry in enumerate(environment._registries())
            for name, value in registry.items()
        )
        self._commands = dict(environment.commands)
        loader = environment.loader
        self.sources: list[str] | Finder
        self.absent: list[str] = []
        if isinstance(loader, FileSystemLoader):
            self.sources = [path for path in loader.searchpath if os.path.isdir(path)]
            self.absent = [path for path in loader.searchpath if path not in self.sources]
        elif isinstance(loader, BundleLoader):
            self.sources, bundle = [], loader.bundle
        else:
            self.sources = Finder(environment, loader)
        self.bundle = bundle
        self.handle = _core.new_engine(self.rows, self.sources, bundle, environment._limits)

    @functools.cached_property
    def tools(self) -> Registered:
        return Registered(self._commands)

    def has_new_folders(self) -> bool:
        return any(map(os.path.isdir, self.absent))


class Environment:
    """Settings, a loader and your own functions. Threads may share it, and it pickles.

    `filters`, `tests` and `globals` are as in Jinja2. A function in `commands` gets a command's
    arguments by name. One in `spells` gets a tag's body, if it has one, and its attributes by name;
    it runs in replies and at the output stage. One in `prompt_spells` runs in templates instead.

    By default the dialect is "agent", the stage is "prompt" and the flags are off. A template from
    a bundle keeps the settings that it was compiled with, and is refused if you give another.
    """

    def __init__(
        self,
        *,
        dialect: str | None = None,
        stage: str | None = None,
        loader: Loader | None = None,
        strict: bool | None = None,
        trim_blocks: bool | None = None,
        lstrip_blocks: bool | None = None,
        keep_trailing_newline: bool | None = None,
        autoescape: bool | Callable[[str | None], bool] | None = None,
        limits: Mapping[str, int] | None = None,
        key_file: str | None = None,
    ) -> None:
        if callable(autoescape):
            raise TypeError("autoescape must be True or False: includes share their includer's")
        options = {
            "dialect": dialect,
            "stage": stage,
            "strict": strict,
            "trim_blocks": trim_blocks,
            "lstrip_blocks": lstrip_blocks,
            "keep_trailing_newline": keep_trailing_newline,
            "autoescape": autoescape,
        }
        self._limits = {name: int(limit) for name, limit in (limits or {}).items()}
        self._options = _core.read_settings(plain_engine(), options, self._limits)
        self._loader, self._key_file = check_loader(loader), key_file
        self._pinned: bytes | None = None
        self._current: Engine | None = None
        self.filters, self.tests, self.globals = Registry(self), Registry(self), Registry(self)
        self.commands, self.spells = Registry(self), Registry(self)
        self.prompt_spells = Registry(self)

    # Jinja2 lets `environment.trim_blocks = True` work. Here it is an error, and not ignored.
    __slots__ = (
        *("_options", "_limits", "_loader", "_key_file", "_pinned", "_current", "__weakref__"),
        *("filters", "tests", "globals", "commands", "spells", "prompt_spells"),
    )

    def __setattr__(self, name: str, value: Any) -> None:
        old = getattr(self, name, None)
        if isinstance(old, Engine):
            old.is_stale = True
        if not isinstance(old, Registry):
            super().__setattr__(name, value)
        elif value is not old:
            old.clear()
            old.update(value)

    @property
    def loader(self) -> Loader | None:
        return self._loader

    @loader.setter
    def loader(self, loader: Loader | None) -> None:
        self._loader, self._current = check_loader(loader), None

    def _registries(self) -> list[Registry]:
        """In the order of engine.c's roles."""
        functions = [self.filters, self.tests, self.globals]
        return [*functions, self.commands, self.spells, self.prompt_spells]

    def _engine(self) -> Engine:
        engine = self._current
        if engine is None:
            engine = self._current = Engine(self, self._pinned)
        return engine

    def __getstate__(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in ("_options", "_limits", "_key_file")}
        added = [dict(registry) for registry in self._registries()]
        return {**settings, "_loader": self._loader, "_pinned": self._pinned, "added": added}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Environment.__init__(self)
        for registry, added in zip(self._registries(), state.pop("added")):
            registry.update(added)
        for name, value in state.items():
            setattr(self, name, value)

    @overload
    def tool(self, function: Function, /) -> Function: ...

    @overload
    def tool(
        self, /, *, name: str | None = None, strict: bool = False
    ) -> Callable[[Function], Function]: ...

    def tool(
        self, function: Any = None, /, *, name: str | None = None, strict: bool = False
    ) -> Any:
        """A decorator: makes a function a command, with a schema from its hints and docstring.

        It needs pydantic. `strict` asks the provider to hold the model to that schema."""

        def register(function: Function) -> Function:
            tool = Tool(function, name, strict)
            self.commands[tool.name] = tool
            return function

        return register if function is None else register(function)

    def from_string(self, source: str, *, name: str = "<template>") -> Template:
        """Compiles a template. `name` is for errors."""
        if not isinstance(source, str):
            raise TypeError(f"a template's source must be str, not {type(source).__name__}")
        return Template._make(self, name, source)

    def get_template(self, name: str) -> Template:
        """Finds a template through the loader, and compiles it unless it is unchanged."""
        if self._current and self._current.has_new_folders():
            self._current = None
        return Template._make(self, name, None)

    def list_templates(self) -> list[str]:
        """The names that the loader has."""
        if isinstance(self._loader, BundleLoader):
            return _core.bundle_names(self._engine().handle)
        names: list[str] = getattr(self._loader, "list_templates", list)()
        return names

    def bundle(self, names: Iterable[str] | None = None, *, label: str | None = None) -> bytes:
        """Precompiles these templates with what they include, or all, into a .ctb file's bytes."""
        chosen = self.list_templates() if names is None else names
        templates = {name: self.get_template(name) for name in chosen}
        handles = {name: template._loaded[1] for name, template in templates.items()}
        return _core.pack(self._engine().handle, handles, label, self._key_file)

    def check(
        self,
        name: str,
        source: str | None = None,
        *,
        data: Mapping[str, Any] | None = None,
        state: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """What `cantrip check --json` gives, for a template of the loader's or for `source`."""
        given = (UNDEFINED if value is None else value for value in (data, state))
        engine = self._engine()
        return _core.check(engine.handle, name, source, self._options, *given)


class Template(_core.Renderer):
    """A compiled template. Threads may share it, and it pickles with what it includes."""

    environment: Environment
    name: str
    _source: str | None
    _loaded: tuple[Engine, _core.Handle]

    def __init__(self, source: str, **settings: Any) -> None:
        """Compiles a template in an environment of its own, with these settings."""
        made = Environment(**settings).from_string(source)
        vars(self).update(vars(made))
        self._loaded = made._loaded

    @classmethod
    def _make(cls, environment: Environment, name: str, source: str | None) -> Template:
        template = object.__new__(cls)
        template.environment, template.name, template._source = environment, name, source
        template._load()
        return template

    def _load(self) -> tuple[Engine, _core.Handle]:
        engine = self.environment._engine()
        options, key_file = self.environment._options, self.environment._key_file
        handle = _core.compile(engine.handle, self.name, self._source, options, key_file)
        loaded = self._loaded = engine, handle
        return loaded

    def _dependencies(self) -> list[str]:
        """The templates that it needs from the loader, as far as their names are constant."""
        pending, found = [(self.name, self._source)], (
            [] if self._source is not None else [self.name]
        )
        for name, source in pending:
            for included in self.environment.check(name, source)["includes"]:
                try:
                    self.environment.get_template(included)
                except TemplateNotFound:
                    continue
                if included not in found:
                    found.append(included)
                    pending.append((included, None))
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        environment = self.environment
        if isinstance(environment.loader, FileSystemLoader) and environment._pinned is None:
            # Another machine has not got the files.
            state = environment.__getstate__() | {
                "_pinned": environment.bundle(self._dependencies())
            }
            environment = object.__new__(Environment)
            environment.__setstate__(state)
        return _restore, (environment, self.name, self._source)


def _restore(environment: Environment, name: str, source: str | None) -> Template:
    return Template._make(environment, name, source)
