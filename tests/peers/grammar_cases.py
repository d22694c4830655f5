"""The tools, templates and checks that the tests of grammars share between engines."""

import json
import os
from pathlib import Path
from typing import Any

import jsonschema
from cantrip import ChatTemplate

Json = dict[str, Any]
PROJECT = Path(__file__).resolve().parents[2]
QUESTION = [{"role": "user", "content": "Go on."}]
TEXT: Json = {"type": "string"}


def record(required: str, **properties: Json) -> Json:
    described = {name: one | {"description": "A value."} for name, one in properties.items()}
    return {"type": "object", "properties": described, "required": required.split()}


SCHEMAS = {
    "find": record(
        "word",
        word=TEXT,
        limit={"type": "integer", "minimum": -3, "maximum": 250},
        unit={"type": "string", "enum": ["m", "mi", "it's 12"]},
        exact={"type": "boolean"},
    ),
    "find_all": record(
        "tags place",
        tags={"type": "array", "items": TEXT, "minItems": 1, "maxItems": 3},
        place=record("x", x={"type": "number", "exclusiveMinimum": 0, "maximum": 1.5}, note=TEXT)
        | {"additionalProperties": {"type": "boolean"}},
        after={"type": ["integer", "null"]},
    ),
    "book-it": record(
        "code day",
        code={"type": "string", "pattern": r"^[A-Z]{2}-\d+$"},
        day={"type": "string", "format": "date"},
        seat={"type": "string", "minLength": 2, "maxLength": 4},
    ),
    "idle": record(""),
}
TOOLS = [
    {"type": "function", "function": {"name": name, "description": "A tool.", "parameters": schema}}
    for name, schema in SCHEMAS.items()
]
# Their arguments are not all in the schema's order.
CALLS: list[tuple[str, Json]] = [
    ("find", {"word": 'a "b" <c> & {1}\n\t台灯 d'}),
    ("find", {"exact": False, "unit": "mi", "word": "12", "limit": -3}),
    ("find_all", {"tags": ["a", "b, ]"], "place": {"note": "}", "x": 0.25, "more": True}}),
    ("find_all", {"after": None, "place": {"x": 1.5}, "tags": ["a"]}),
    ("book-it", {"code": "AB-12", "day": "2028-02-29", "seat": "12A"}),
    ("idle", {}),
]
REPORT = record("total", total={"type": "number"}, lines={"type": "array", "items": TEXT})
FORMAT = {"type": "json_schema", "json_schema": {"name": "report", "schema": REPORT}}
REQUESTS: list[Json] = [
    {"tools": TOOLS},
    {"tools": TOOLS, "tool_choice": "required"},
    {"tools": TOOLS, "tool_choice": "required", "parallel_tool_calls": False},
    {"tools": TOOLS, "tool_choice": {"type": "function", "function": {"name": "find_all"}}},
    {"tools": TOOLS, "tool_choice": "none"},
    {"tools": TOOLS, "response_format": FORMAT},
]


def template_paths() -> list[Path]:
    """The project's own, which has one of each shape, and those in the folder MORE_TEMPLATES."""
    folders = [PROJECT / "tests/formats", *filter(None, [os.environ.get("MORE_TEMPLATES")])]
    return [path for folder in folders for path in sorted(Path(folder).glob("*.jinja"))]


def load(path: Path, token_ids: dict[str, int] | None = None) -> ChatTemplate:
    added = [{"content": text, "id": id, "special": True} for text, id in (token_ids or {}).items()]
    config = {"chat_template": path.read_text("utf-8"), "bos_token": "<s>", "eos_token": "</s>"}
    return ChatTemplate(config | {"added_tokens": added}, trust_data=True)


def check_value(value: Any, schema: Json) -> None:
    validator = jsonschema.Draft202012Validator
    validator(schema, format_checker=validator.FORMAT_CHECKER).validate(value)


def check_message(message: Json, request: Json) -> None:
    """Raises unless a parsed output is what the request asked for."""
    calls = [call["function"] for call in message.get("tool_calls", [])]
    choice = request.get("tool_choice", "auto")
    assert "errors" not in message, message["errors"]
    for call in calls:
        check_value(json.loads(call["arguments"]), SCHEMAS[call["name"]])
        assert isinstance(choice, str) or call["name"] == choice["function"]["name"]
    if choice != "auto":
        assert bool(calls) == (choice != "none"), calls
    if choice not in ("auto", "none"):
        assert not message["content"], message["content"]
    assert request.get("parallel_tool_calls", True) or len(calls) == 1, calls
    if "response_format" in request and not calls:
        check_value(json.loads(message["content"]), REPORT)
