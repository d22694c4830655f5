"""Where templates are found. Jinja2's loaders serve too."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from ._files import unguarded
from .errors import TemplateNotFound

Given = TypeVar("Given")
PathLike = str | os.PathLike[str]
Source = tuple[str, str | None, Callable[[], bool] | None]


class SourceLoader(Protocol):
    """Jinja2's interface for a loader."""

    def get_source(self, environment: Any, template: str) -> Source:
        """Gives the source, its file's name and whether it is still current; or LookupError."""


class FileSystemLoader:
    """Reads UTF-8 files from folders, and never leaves them: not by `..`, nor by a link."""

    def __init__(self, searchpath: PathLike | Sequence[PathLike]) -> None:
        paths = [searchpath] if isinstance(searchpath, (str, os.PathLike)) else searchpath
        self.searchpath = [os.path.abspath(path) for path in paths]

    def list_templates(self) -> list[str]:
        """The names of all files that are not hidden."""
        found = (
            path.relative_to(folder)
            for folder in self.searchpath
            for path in Path(folder).rglob("*")
            if path.is_file()
        )
        return sorted({str(path) for path in found if "/." not in f"/{path}"})


class DictLoader:
    """Takes sources from a mapping, and sees it change."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self.mapping = mapping

    def get_source(self, environment: Any, template: str) -> Source:
        if template not in self.mapping:
            raise TemplateNotFound(template)
        return self.mapping[template], None, None

    def list_templates(self) -> list[str]:
        return sorted(self.mapping)


class BundleLoader:
    """Takes precompiled templates from a .ctb file, or from its bytes."""

    def __init__(self, bundle: PathLike | bytes) -> None:
        self.bundle = bundle if isinstance(bundle, bytes) else unguarded(bundle).read_bytes()


Loader = FileSystemLoader | BundleLoader | SourceLoader


def check_loader(loader: Given) -> Given:
    """Gives the loader back, or says how to make one of what was given in its place."""
    if isinstance(loader, (str, os.PathLike)):
        path = os.fspath(loader)
        kind = "BundleLoader" if path.endswith(".ctb") else "FileSystemLoader"
        raise TypeError(
            f"a loader is needed here, and not a path; write {kind}({path!r}). "
            "For a template's own text, use Environment().from_string(text)"
        )
    if isinstance(loader, dict):
        raise TypeError("a loader is needed here, and not a dict; write DictLoader({…})")
    return loader


def check_folders_of(loader: object, name: str) -> None:
    """Keeps one of Jinja2's own loaders from opening a file of an open store."""
    for folder in getattr(loader, "searchpath", ()):
        unguarded(Path(folder, *name.split("/")))
    for choice in getattr(loader, "loaders", ()):
        check_folders_of(choice, name)


class Finder:
    """Asks a loader for a source again only when that may have changed."""

    def __init__(self, environment: object, loader: SourceLoader | None) -> None:
        self.environment, self.loader = environment, loader
        self.known: dict[str, Source] = {}

    def __call__(self, name: str) -> tuple[str, str] | None:
        source = self.known.get(name)
        if source is None or source[2] is None or not source[2]():
            if self.loader is None:
                return None
            check_folders_of(self.loader, name)
            try:
                source = self.known[name] = self.loader.get_source(self.environment, name)
            except LookupError:
                return None
        if not isinstance(source[0], str):
            raise TypeError(f"the source of {name!r} is {type(source[0]).__name__}, not str")
        return source[0], str(source[1] or name)
