"""A tool's JSON Schema, from a function's type hints and its Google-style docstring."""

import inspect
import json
import re
import textwrap
import types
import typing
from collections.abc import Callable
from typing import Any

_NONE = type(None)
_TYPES = {int: "integer", float: "number", str: "string", bool: "boolean", _NONE: "null"}
_SECTION = re.compile(r"^\s*(Args|Returns|Raises):", re.MULTILINE)
_ARGUMENT = re.compile(r"^(\w+)(?: \([^)]*\))?:\s*", re.MULTILINE)
_CHOICES = re.compile(r"\(choices:\s*(.*?)\)\s*$", re.IGNORECASE)


def _union(members: tuple[Any, ...]) -> dict[str, Any]:
    kinds = [_schema_of_hint(member) for member in members if member is not _NONE]
    if len(kinds) == 1:
        schema = kinds[0]
    elif all(isinstance(kind.get("type"), str) for kind in kinds):
        schema = {"type": sorted(kind["type"] for kind in kinds)}
    else:
        schema = {"anyOf": kinds}
    return schema | {"nullable": True} if _NONE in members else schema


def _schema_of_hint(hint: Any) -> dict[str, Any]:
    origin, members = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return _union(members)
    if origin is typing.Literal:
        kinds = list(dict.fromkeys(_TYPES[type(member)] for member in members))
        return {"type": kinds[0] if len(kinds) == 1 else kinds, "enum": list(members)}
    if origin is list and members:
        return {"type": "array", "items": _schema_of_hint(members[0])}
    if origin is tuple and members and ... not in members:
        return {"type": "array", "prefixItems": [_schema_of_hint(member) for member in members]}
    if origin is dict and members:
        return {"type": "object", "additionalProperties": _schema_of_hint(members[1])}
    if origin in (list, tuple):
        return {"type": "array"}
    return {} if hint is Any else {"type": _TYPES.get(origin, "object")}


def _named_parts(pattern: re.Pattern[str], text: str) -> tuple[str, dict[str, str]]:
    first, *rest = (textwrap.dedent(part).strip() for part in pattern.split(text))
    return first, dict(zip(rest[::2], rest[1::2]))


def schema_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The tool in OpenAI's form. Each parameter needs a hint, and a line under `Args:`."""
    summary, sections = _named_parts(_SECTION, inspect.getdoc(function) or "")
    described = _named_parts(_ARGUMENT, sections.get("Args", ""))[1]
    hints, properties, required = typing.get_type_hints(function), {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in hints or name not in described:
            raise ValueError(f"{function.__name__}: '{name}' needs a hint and a line under 'Args:'")
        description = re.sub(r"\s*\n\s*", " ", described[name])
        properties[name] = _schema_of_hint(hints[name])
        if choices := _CHOICES.search(description):
            properties[name]["enum"] = json.loads(choices[1])
            description = description[: choices.start()].strip()
        properties[name]["description"] = description
        if parameter.default is parameter.empty:
            required.append(name)
    parameters: dict[str, Any] = {"type": "object", "properties": properties}
    if required:
        parameters["required"] = required
    tool = {"name": function.__name__, "description": summary, "parameters": parameters}
    if "return" in hints:
        returned = {"description": sections["Returns"]} if "Returns" in sections else {}
        tool["return"] = _schema_of_hint(hints["return"]) | returned
    return {"type": "function", "function": tool}
