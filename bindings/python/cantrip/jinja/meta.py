"""What a template needs, from `Environment.parse`."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Parsed:
    """All that `Environment.parse` gives. Cantrip has no tree of Jinja2's nodes."""

    variables: frozenset[str]
    templates: tuple[str | None, ...]

    def __getattr__(self, name: str) -> object:
        raise AttributeError(
            f"Cantrip has no node tree, and so no {name!r}; use cantrip.jinja.meta"
        )


def find_undeclared_variables(ast: Parsed) -> set[str]:
    """The names that it may look up in its data."""
    return set(ast.variables)


def find_referenced_templates(ast: Parsed) -> Iterator[str | None]:
    """What it extends, includes and imports, with None for each name that is not constant."""
    return iter(ast.templates)
