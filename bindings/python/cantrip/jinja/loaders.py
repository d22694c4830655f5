"""Where templates are found. Jinja2's own loaders serve too."""

import importlib.resources
import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._files import unguarded
from ..loaders import PathLike, Source, check_loader
from .exceptions import TemplateNotFound


def split_template_path(template: str) -> list[str]:
    """The parts of a name, none of which may lead out of a folder."""
    parts = [part for part in template.split("/") if part not in ("", ".")]
    if any(part == os.pardir or os.sep in part or (os.altsep or os.sep) in part for part in parts):
        raise TemplateNotFound(template)
    return parts


class BaseLoader:
    """A subclass gives `get_source`: the text, a file's name, and whether it is still current."""

    has_source_access = True

    def get_source(self, environment: Any, template: str) -> Source:
        raise TemplateNotFound(template)

    def list_templates(self) -> list[str]:
        raise TypeError("this loader cannot list its templates")

    def load(self, environment: Any, name: str, globals: Any = None) -> Any:
        return environment._load_from(self, name, {} if globals is None else globals)


class FileSystemLoader(BaseLoader):
    def __init__(
        self,
        searchpath: PathLike | Sequence[PathLike],
        encoding: str = "utf-8",
        followlinks: bool = False,
    ) -> None:
        paths = [searchpath] if isinstance(searchpath, (str, os.PathLike)) else searchpath
        self.searchpath = [os.fspath(path) for path in paths]
        self.encoding, self.followlinks = encoding, followlinks

    def get_source(self, environment: Any, template: str) -> Source:
        paths = (Path(folder, *split_template_path(template)) for folder in self.searchpath)
        path = next(filter(Path.is_file, paths), None)
        if path is None:
            raise TemplateNotFound(
                template, f"{template!r} is not in {', '.join(map(repr, self.searchpath))}"
            )
        file, changed = path, path.stat().st_mtime_ns
        text = unguarded(path).read_text(self.encoding)
        return (
            text,
            os.path.normpath(path),
            lambda: file.is_file() and file.stat().st_mtime_ns == changed,
        )

    def list_templates(self) -> list[str]:
        return sorted(
            {
                Path(folder, name).relative_to(root).as_posix()
                for root in self.searchpath
                for folder, _, names in os.walk(root, followlinks=self.followlinks)
                for name in names
            }
        )


class PackageLoader(BaseLoader):
    """Reads a folder of a package, which may be in a zip file, or one beside a single module."""

    def __init__(
        self, package_name: str, package_path: str = "templates", encoding: str = "utf-8"
    ) -> None:
        self.package_name, self.package_path, self.encoding = package_name, package_path, encoding
        if not self._find(package_path).is_dir():
            raise ValueError(f"the package {package_name!r} has no folder {package_path!r}")

    def _find(self, path: str) -> Any:
        module = importlib.import_module(self.package_name)
        if hasattr(module, "__path__"):
            found = importlib.resources.files(module)
        else:
            found = Path(inspect.getfile(module)).parent
        for part in split_template_path(path):
            found = found / part
        return found

    def get_source(self, environment: Any, template: str) -> Source:
        file = self._find("/".join([self.package_path, *split_template_path(template)]))
        if not file.is_file():
            raise TemplateNotFound(template)
        if isinstance(file, Path):
            unguarded(file)
        text = file.read_text(self.encoding)
        return (
            text,
            str(file),
            lambda: bool(file.is_file() and file.read_text(self.encoding) == text),
        )

    def list_templates(self) -> list[str]:
        def names(folder: Any, prefix: str) -> Iterator[str]:
            for entry in folder.iterdir():
                yield from (
                    names(entry, f"{prefix}{entry.name}/")
                    if entry.is_dir()
                    else [prefix + entry.name]
                )

        return sorted(names(self._find(self.package_path), ""))


class DictLoader(BaseLoader):
    def __init__(self, mapping: Mapping[str, str]) -> None:
        self.mapping = mapping

    def get_source(self, environment: Any, template: str) -> Source:
        if template not in self.mapping:
            raise TemplateNotFound(template)
        text = self.mapping[template]
        return text, None, lambda: self.mapping.get(template) == text

    def list_templates(self) -> list[str]:
        return sorted(self.mapping)


class FunctionLoader(BaseLoader):
    def __init__(self, load_func: Callable[[str], str | Source | None]) -> None:
        self.load_func = load_func

    def get_source(self, environment: Any, template: str) -> Source:
        found = self.load_func(template)
        if found is None:
            raise TemplateNotFound(template)
        return (found, None, None) if isinstance(found, str) else found


def is_not_found(error: BaseException) -> bool:
    return any(kind.__name__ == "TemplateNotFound" for kind in type(error).__mro__)


def _first_source(loaders: Sequence[Any], environment: Any, name: str, asked: str) -> Source:
    for loader in loaders:
        try:
            source: Source = loader.get_source(environment, name)
            return source
        except LookupError as error:
            if not is_not_found(error):
                raise
    raise TemplateNotFound(asked)


class PrefixLoader(BaseLoader):
    def __init__(self, mapping: Mapping[str, BaseLoader], delimiter: str = "/") -> None:
        self.mapping, self.delimiter = mapping, delimiter
        for loader in mapping.values():
            check_loader(loader)

    def get_source(self, environment: Any, template: str) -> Source:
        prefix, delimiter, name = template.partition(self.delimiter)
        loaders = [self.mapping[prefix]] if delimiter and prefix in self.mapping else []
        return _first_source(loaders, environment, name, template)

    def list_templates(self) -> list[str]:
        return [
            prefix + self.delimiter + name
            for prefix, loader in self.mapping.items()
            for name in loader.list_templates()
        ]


class ChoiceLoader(BaseLoader):
    def __init__(self, loaders: Sequence[BaseLoader]) -> None:
        self.loaders = loaders
        for loader in loaders:
            check_loader(loader)

    def get_source(self, environment: Any, template: str) -> Source:
        return _first_source(self.loaders, environment, template, template)

    def list_templates(self) -> list[str]:
        return sorted({name for loader in self.loaders for name in loader.list_templates()})
