"""A tool's JSON Schema, from a function's type hints and its Google-style docstring."""

import dataclasses
import datetime
import decimal
import enum
import inspect
import json
import re
import textwrap
import types
import typing
import uuid
from collections import abc
from typing import Any

Schema = dict[str, Any]
NONE = type(None)
TYPES = {int: "integer", float: "number", str: "string", bool: "boolean", NONE: "null"}
FORMATS = {
    datetime.datetime: "date-time",
    datetime.date: "date",
    datetime.time: "time",
    uuid.UUID: "uuid",
}
_SECTION = re.compile(r"^([A-Z][a-z]+(?: [A-Za-z]+)?):[ \t]*(?=\n|$)|^(Returns|Raises|Args):", re.M)
_KNOWN_SECTIONS = ("Args", "Arguments", "Parameters", "Returns", "Raises", "Yields")
_ARGUMENT = re.compile(r"^\*{0,2}(\w+)(?: \(.*?\))?:\s*", re.MULTILINE)
_CHOICES = re.compile(r"\(choices:\s*(.*?)\)\s*$", re.IGNORECASE)


def split_hint(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """A hint's class and its members, past what only wraps it."""
    while hasattr(hint, "__supertype__") or type(hint).__name__ == "TypeAliasType":
        hint = getattr(hint, "__supertype__", None) or hint.__value__
    origin, members = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Annotated:
        return split_hint(members[0])
    return {types.UnionType: typing.Union}.get(origin, origin), members


def is_class(origin: Any, *bases: Any) -> bool:
    return isinstance(origin, type) and issubclass(origin, bases)


def _choices(values: list[Any]) -> Schema:
    values = [value.value if isinstance(value, enum.Enum) else value for value in values]
    kinds = list(dict.fromkeys(TYPES[type(value)] for value in values))
    return {"type": kinds[0] if len(kinds) == 1 else kinds, "enum": values}


class Describer:
    """Makes schemas: standard ones for a chat API, or else as transformers does for a template."""

    def __init__(self, is_standard: bool) -> None:
        self._is_standard = is_standard
        self._enclosing: list[type] = []
        self.definitions: Schema = {}

    def _union(self, members: tuple[Any, ...]) -> Schema:
        if not self._is_standard and NONE in members:
            return self._union(tuple(one for one in members if one is not NONE)) | {
                "nullable": True
            }
        schemas = [self.describe(member) for member in members]
        if len(schemas) == 1:
            return schemas[0]
        if all("enum" in schema or schema == {"type": "null"} for schema in schemas):
            return _choices([value for schema in schemas for value in schema.get("enum", [None])])
        if all(list(schema) == ["type"] and isinstance(schema["type"], str) for schema in schemas):
            kinds = [schema["type"] for schema in schemas]
            return {"type": kinds if self._is_standard else sorted(kinds)}
        return {"anyOf": schemas}

    def _record(self, kind: Any) -> Schema:
        if hasattr(kind, "model_json_schema"):
            schema: Schema = kind.model_json_schema()
            self.definitions |= schema.pop("$defs", {})
            return schema
        if kind in self._enclosing:
            return {"type": "object"}
        self._enclosing.append(kind)
        hints = typing.get_type_hints(kind)
        if dataclasses.is_dataclass(kind):
            fields = [field for field in dataclasses.fields(kind) if field.init]
            absent = dataclasses.MISSING
            required = [one.name for one in fields if one.default is one.default_factory is absent]
            hints = {field.name: hints[field.name] for field in fields}
        else:
            required = [name for name in hints if name in kind.__required_keys__]
        properties = {name: self.describe(hint) for name, hint in hints.items()}
        self._enclosing.pop()
        return {"type": "object", "properties": properties, "required": required}

    def describe(self, hint: Any) -> Schema:
        origin, members = split_hint(hint)
        if origin is typing.Union:
            return self._union(members)
        if origin is typing.Literal or is_class(origin, enum.Enum):
            return _choices(list(members or origin))
        if origin is Any or origin in TYPES:
            return {} if origin is Any else {"type": TYPES[origin]}
        if origin in FORMATS:
            return {"type": "string", "format": FORMATS[origin]}
        if origin is decimal.Decimal:
            return {"type": ["number", "string"]}
        if is_record(origin):
            return self._record(origin)
        if is_class(origin, abc.Mapping):
            others = {"additionalProperties": self.describe(members[1])} if members else {}
            return {"type": "object", **others}
        if origin is tuple and members and ... not in members:
            return {"type": "array", "prefixItems": [self.describe(member) for member in members]}
        if is_class(origin, abc.Iterable) and not is_class(origin, str, bytes):
            # OpenAI refuses an array that does not say what its items are.
            has_items = members or self._is_standard
            items = {"items": self.describe(members[0] if members else Any)} if has_items else {}
            return {"type": "array", **items}
        return {"type": "string" if is_class(origin, str) else "object"}


def is_record(kind: Any) -> bool:
    """Whether it is a dataclass, a TypedDict or a pydantic model."""
    is_model = hasattr(kind, "model_json_schema") or hasattr(kind, "__required_keys__")
    return isinstance(kind, type) and (is_model or dataclasses.is_dataclass(kind))


def _read_docstring(function: abc.Callable[..., Any]) -> tuple[str, dict[str, str]]:
    """The summary, and the sections by their headings. Others before the known ones are summary."""
    text = inspect.getdoc(function) or ""
    headings = list(_SECTION.finditer(text))
    while headings and (headings[0][1] or headings[0][2]) not in _KNOWN_SECTIONS:
        del headings[0]
    ends = [heading.start() for heading in headings] + [len(text)]
    sections = {
        heading[1] or heading[2]: textwrap.dedent(text[heading.end() : end]).strip()
        for heading, end in zip(headings, ends[1:])
    }
    return text[: ends[0]].strip(), sections


def _read_arguments(sections: dict[str, str]) -> dict[str, str]:
    text = next((sections[name] for name in _KNOWN_SECTIONS[:3] if name in sections), "")
    parts = _ARGUMENT.split(text)[1:]
    lines = (re.sub(r"\s*\n\s*", " ", part.strip()) for part in parts[1::2])
    return dict(zip(parts[::2], lines))


def _describe_parameter(describer: Describer, hint: Any, description: str | None) -> Schema:
    schema = describer.describe(hint)
    if description is None:
        notes = getattr(hint, "__metadata__", ())
        texts = (getattr(note, "description", note) for note in notes)
        description = next((text for text in texts if isinstance(text, str)), None)
    elif choices := _CHOICES.search(description):
        schema["enum"] = json.loads(choices[1])
        description = description[: choices.start()].strip()
    return schema if description is None else schema | {"description": description}


def hints_of(function: abc.Callable[..., Any]) -> dict[str, Any]:
    plain: Any = function
    if not inspect.isroutine(function):
        plain = getattr(function, "func", plain)
    return typing.get_type_hints(plain, include_extras=True)


def schema_of(
    function: abc.Callable[..., Any], name: str | None = None, *, is_standard: bool = False
) -> Schema:
    """The tool in OpenAI's form. As in transformers, each parameter needs a hint and a line under
    `Args:`, unless the schema `is_standard`."""
    summary, sections = _read_docstring(function)
    described, hints = _read_arguments(sections), hints_of(function)
    describer, name = Describer(is_standard), name or function.__name__
    parameters: Schema = {"type": "object", "properties": {}}
    for key, parameter in inspect.signature(function).parameters.items():
        if is_standard and parameter.kind is parameter.VAR_KEYWORD:
            parameters["additionalProperties"] = True
        if is_standard and parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        if not is_standard and (key not in hints or key not in described):
            raise ValueError(f"{name}: '{key}' needs a hint and a line under 'Args:'")
        hint = hints.get(key, Any)
        parameters["properties"][key] = _describe_parameter(describer, hint, described.get(key))
        if parameter.default is parameter.empty:
            parameters.setdefault("required", []).append(key)
    tool = {"name": name, "description": summary, "parameters": parameters}
    if "return" in hints and not is_standard:
        tool["return"] = _describe_parameter(describer, hints["return"], sections.get("Returns"))
    if describer.definitions:
        parameters["$defs"] = describer.definitions
    return {"type": "function", "function": tool}
