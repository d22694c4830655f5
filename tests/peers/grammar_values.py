"""Schemas that a grammar enforces whole, each with values that fit it and values that do not."""

import warnings
from typing import Any

from cantrip import ChatTemplate
from grammar_cases import QUESTION, TEXT, Json

PLAIN = ChatTemplate({"chat_template": "{% for m in messages %}{{ m.content }}\n{% endfor %}"})
WHOLE = {"type": "integer"}


def closed(names: str, required: str) -> Json:
    properties = dict.fromkeys(names, WHOLE)
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def members(names: str) -> Json:
    return dict.fromkeys(names, 1)


def tagged(kind: str, value: Json) -> Json:
    properties = {"kind": {"const": kind}, "value": value}
    return {
        "type": "object",
        "properties": properties,
        "required": ["kind", "value"],
        "additionalProperties": False,
    }


TREE = {
    "type": "object",
    "properties": {"children": {"type": "array", "items": {"$ref": "#"}}},
    "additionalProperties": False,
}
VALUES: list[tuple[Json, list[Any], list[Any]]] = [
    ({}, [None, -1.5e-07, 1e20, "\U0001f600\x01", [[], {}], {"a b": {"c": [True]}}], []),
    (closed("abcd", "bd"), [members("db"), members("cdab")], [members("b"), members("bde"), {}]),
    (closed("ab", ""), [{}, members("ba"), members("b")], [members("c")]),
    (closed("hgfedcba", "ea"), [members("hea"), members("abe")], [members("ha"), members("a")]),
    (
        {"type": "object", "properties": {"ab": WHOLE}, "additionalProperties": TEXT},
        [{"ab": 1, "a": "x", "abc": "y"}, {"b": ""}],
        [{"ab": "x"}, {"a": 1}],
    ),
    (TREE, [{"children": [{}, {"children": []}]}], [{"children": [1]}]),
    (
        {"oneOf": [tagged("a", WHOLE), tagged("ab", TEXT)]},
        [{"kind": "a", "value": 1}, {"value": "x", "kind": "ab"}],
        [{"kind": "a", "value": "x"}],
    ),
    (
        {
            "type": "array",
            "prefixItems": [WHOLE, TEXT],
            "items": {"type": "null"},
            "minItems": 1,
            "maxItems": 3,
        },
        [[1], [1, "a", None]],
        [[], ["a"], [1, "a", None, None]],
    ),
    (
        {"type": "array", "items": {"const": 1}, "minItems": 300, "maxItems": 600},
        [[1] * 300, [1] * 600],
        [[1] * 299, [1] * 601],
    ),
    ({"type": "string", "maxLength": 2100}, ["é" * 2100, "\n" * 2047], ["a" * 2101]),
    ({"type": "string", "minLength": 2, "maxLength": 2}, ["\U0001f600\\"], ["\U0001f600"]),
    (
        {"enum": [1, 1.5, "1", 'é"', [1], {"a": None}], "minimum": 1.2},
        [1.5, "1", 'é"', [1], {"a": None}],
        [1, [2]],
    ),
    (
        {"allOf": [{"type": "integer", "maximum": 2**70}, {"exclusiveMinimum": 2**53}]},
        [2**53 + 1, 2**69],
        [2**53, 2**71],
    ),
    (
        {"type": "string", "pattern": r'^(?:\w+|"[^\\a-c]{1,2}?\.)$|^\\\n'},
        ["a_1", '"d.', "\\\nx"],
        ["", '"a.', "a b"],
    ),
    ({"type": "string", "pattern": "[)-]"}, ["ab-c"], ["ab"]),
    (
        {"type": "string", "format": "date"},
        ["2000-02-29", "2026-12-31"],
        ["1900-02-29", "2026-04-31"],
    ),
    ({"type": "string", "format": "date-time"}, ["2026-01-02T03:04:05.5+01:00"], ["2026-01-02"]),
    ({"type": "string", "format": "uuid"}, ["123e4567-e89b-12d3-a456-426614174000"], ["123e4567"]),
    ({"type": "string", "format": "ipv4"}, ["10.0.255.1"], ["10.0.256.1"]),
    ({"type": "string", "format": "email"}, ["a.b+c@example.com"], ["a@b"]),
]


def grammar_of_value(schema: Json, syntax: str) -> str:
    asked = {"type": "json_schema", "json_schema": {"name": "value", "schema": schema}}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return PLAIN.grammar(QUESTION, syntax=syntax, response_format=asked)
