"""A function as a tool's schema: pydantic's for its hints, with the words of its docstring.

A chat API gets standard JSON Schema. A model's own template gets the spelling that transformers
has for the same function, since that is what the model was trained on.
"""

from __future__ import annotations

import inspect
import json
import re
import textwrap
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._hints import Hints

Schema = dict[str, Any]
_SECTION = re.compile(r"^([A-Z][a-z]+(?: [A-Za-z]+)?):[ \t]*(?=\n|$)|^(Returns|Raises|Args):", re.M)
_KNOWN_SECTIONS = ("Args", "Arguments", "Parameters", "Returns", "Raises", "Yields")
_ARGUMENT = re.compile(r"^\*{0,2}(\w+)(?: \(.*?\))?:\s*", re.MULTILINE)
_CHOICES = re.compile(r"\(choices:\s*(.*?)\)\s*$", re.IGNORECASE)
_FOR_TEMPLATES: weakref.WeakKeyDictionary[Any, Schema] = weakref.WeakKeyDictionary()


def hints_of(function: Callable[..., Any], name: str, shows_any: bool = False) -> Hints:
    from ._hints import Hints  # pydantic is optional, and slow to import

    return Hints(function, name, shows_any)


# ---- The docstring ----


def _read_docstring(function: Callable[..., Any]) -> tuple[str, dict[str, str]]:
    """The summary, and the sections by their headings. Others before the known ones are summary."""
    text = inspect.getdoc(getattr(function, "func", function)) or ""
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


def _describe(properties: Schema, hints: Hints, descriptions: dict[str, str]) -> None:
    """A parameter's words are in the docstring, or else a string in its `Annotated`."""
    for parameter in hints.parameters:
        notes = getattr(parameter.annotation, "__metadata__", ())
        note = next((note for note in notes if isinstance(note, str)), None)
        description = descriptions.get(parameter.name, note)
        if description is None or parameter.name not in properties:
            continue
        schema = properties[parameter.name]
        if choices := _CHOICES.search(description):
            schema["enum"] = json.loads(choices[1])
            description = description[: choices.start()].strip()
        schema["description"] = description


# ---- Changes to pydantic's spelling ----


def _rewrite(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """A copy in which each schema has been changed, the innermost first."""
    if isinstance(schema, list):
        return [_rewrite(one, change) for one in schema]
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for key in copy.keys() & {"properties", "$defs"}:
        copy[key] = {name: _rewrite(one, change) for name, one in copy[key].items()}
    for key in copy.keys() & {"items", "prefixItems", "additionalProperties", "propertyNames"}:
        copy[key] = _rewrite(copy[key], change)
    for key in copy.keys() & {"anyOf", "oneOf", "allOf"}:
        copy[key] = _rewrite(copy[key], change)
    return change(copy)


def _without(schema: Schema, *keys: str) -> Schema:
    return {key: value for key, value in schema.items() if key not in keys}


def _with_definitions_in_place(schema: Schema) -> Schema:
    """Chat templates cannot follow a `$ref`, so only a type that holds itself keeps one."""
    while True:
        definitions = schema.get("$defs", {})
        leaves: dict[str, Schema] = {
            name: one for name, one in definitions.items() if '"$ref"' not in json.dumps(one)
        }
        if not leaves:
            return schema if definitions else _without(schema, "$defs")

        def replace(node: Schema) -> Schema:
            name = node.get("$ref", "").removeprefix("#/$defs/")
            return leaves[name] | _without(node, "$ref") if name in leaves else node

        schema = _rewrite(schema | {"$defs": _without(definitions, *leaves)}, replace)


def _plain(node: Schema) -> Schema:
    """With only the keywords that every provider and template knows."""
    spellings = {"oneOf": "anyOf", "const": "enum"}
    plain = {
        spellings.get(key, key): [value] if key == "const" else value
        for key, value in _without(node, "title", "discriminator").items()
    }
    return {"type": plain["type"]} | plain if "type" in plain else plain


def _for_apis(node: Schema) -> Schema:
    """OpenAI refuses an array that does not say what its items are."""
    if node.get("type") == "array" and "items" not in node:
        return node | {"items": {"anyOf": node["prefixItems"]} if "prefixItems" in node else {}}
    return node


def _for_strict_apis(node: Schema) -> Schema:
    """In strict mode, an object must have all of its members and no others."""
    if "properties" in node:
        return node | {"required": list(node["properties"]), "additionalProperties": False}
    return _without(node, "default")


def _without_empty_parts(node: Schema) -> Schema:
    if node.get("items") == {} or node.get("additionalProperties") is True:
        return _without(node, "items", "additionalProperties")
    return node


def _for_templates(node: Schema) -> Schema:
    node = _without(node, "default", "description") if "enum" in node else _without(node, "default")
    if "prefixItems" in node:
        return _without(node, "minItems", "maxItems")
    if "enum" in node and "type" not in node:
        names = {str: "string", int: "integer", float: "number", bool: "boolean"}
        types = dict.fromkeys(names.get(type(value), "null") for value in node["enum"])
        return {"type": list(types)} | node
    if "anyOf" not in node:
        return node
    choices = [one for one in node["anyOf"] if one != {"type": "null"}]
    nullable = {"nullable": True} if len(choices) < len(node["anyOf"]) else {}
    union: Schema = {"anyOf": choices}
    if len(choices) == 1:
        union = choices[0]
    elif all(list(one) == ["type"] for one in choices):
        kinds = sorted({one["type"] for one in choices})
        union = {"type": kinds if len(kinds) > 1 else kinds[0]}
    return union | nullable | _without(node, "anyOf")


def _respell(schema: Schema, *changes: Callable[[Schema], Schema]) -> Schema:
    schema = _with_definitions_in_place(_rewrite(schema, _plain))
    for change in changes:
        schema = _rewrite(schema, change)
    return schema


# ---- Whole tools ----


def schema_for_apis(function: Callable[..., Any], name: str, hints: Hints, strict: bool) -> Schema:
    """The tool in OpenAI's form."""
    summary, sections = _read_docstring(function)
    parameters = _respell(_without(hints.schema, "additionalProperties"), _for_apis)
    _describe(parameters["properties"], hints, _read_arguments(sections))
    if any(one.kind is one.VAR_KEYWORD for one in hints.parameters):
        parameters["additionalProperties"] = True
    tool: Schema = {"name": name, "description": summary, "parameters": parameters}
    if strict:
        tool |= {"parameters": _rewrite(parameters, _for_strict_apis), "strict": True}
    return {"type": "function", "function": tool}


def _make_schema_for_templates(function: Callable[..., Any]) -> Schema:
    name = function.__name__
    summary, sections = _read_docstring(function)
    descriptions, hints = _read_arguments(sections), hints_of(function, name, shows_any=True)
    for one in hints.parameters:
        if one.annotation is one.empty or one.name not in descriptions:
            raise ValueError(f"{name}: '{one.name}' needs a hint and a line under 'Args:'")
    changes = _without_empty_parts, _for_templates
    parameters = _respell(_without(hints.schema, "additionalProperties"), *changes)
    _describe(parameters["properties"], hints, descriptions)
    tool: Schema = {"name": name, "description": summary, "parameters": parameters}
    if (result := hints.result_schema()) is not None:
        tool["return"] = _respell(result, *changes)
        if "Returns" in sections:
            tool["return"]["description"] = sections["Returns"]
    return {"type": "function", "function": tool}


def schema_of(function: Callable[..., Any]) -> Schema:
    """The tool as transformers gives it to a chat template. As there, each parameter needs a hint
    and a line under `Args:`. The result may be shared, so do not change it."""
    if not inspect.isfunction(function):
        return _make_schema_for_templates(function)
    if function not in _FOR_TEMPLATES:
        _FOR_TEMPLATES[function] = _make_schema_for_templates(function)
    return _FOR_TEMPLATES[function]
