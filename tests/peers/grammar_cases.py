"""The tools, templates and checks that the tests of grammars share between engines."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cantrip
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
        unit={"type": "string", "enum": ["m", "mi", "it's 12", "米"]},
        exact={"type": "boolean"},
    ),
    "find_all": record(
        "tags place",
        tags={"type": "array", "items": TEXT, "minItems": 1, "maxItems": 3},
        place=record("x", x={"type": "number", "exclusiveMinimum": 0, "maximum": 1.5}, note=TEXT)
        | {"additionalProperties": {"type": "boolean"}},
        after={"anyOf": [{"type": "integer"}, {"type": "null"}]},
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
    ("find_all", {"tags": ["a", "b, ]"], "place": {"note": "}", "x": 0.25, "zone": True}}),
    ("find_all", {"after": None, "place": {"x": 1.5}, "tags": ["a"]}),
    ("book-it", {"code": "AB-12", "day": "2028-02-29", "seat": "12A"}),
    ("find", {"word": "", "unit": "米"}),
    ("idle", {}),
]
# By a template's name, text that marks an answer which docs/grammars.md says a grammar refuses.
BEYOND_LIMITS = {"nested.jinja": '"arguments": "', "trees.jinja": "<zone>", "unquoted.jinja": '"b"'}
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
    folders = [PROJECT / "tests/formats", PROJECT / "tests/formats/unusual"]
    if more := os.environ.get("MORE_TEMPLATES"):
        folders.append(Path(more))
    return [path for folder in folders for path in sorted(folder.glob("*.jinja"))]


def load(path: Path, token_ids: dict[str, int] | None = None) -> ChatTemplate:
    added = [{"content": text, "id": id, "special": True} for text, id in (token_ids or {}).items()]
    config = {"chat_template": path.read_text("utf-8"), "bos_token": "<s>", "eos_token": "</s>"}
    return ChatTemplate(config | {"added_tokens": added}, trust_data=True)


CHATS = {path: load(path) for path in template_paths()}
DESCRIPTIONS = {path: chat.describe() for path, chat in CHATS.items()}


def can_call(path: Path) -> bool:
    """One public template writes calls, but fails on any request with tools, in Jinja2 too."""
    try:
        CHATS[path].render(QUESTION, tools=TOOLS[:1])
    except cantrip.TemplateError:
        return False
    return "calls" in DESCRIPTIONS[path]


CALLERS = [path for path in CHATS if can_call(path)]


def answer_in(whole: str, prompt: str, description: Json) -> str | None:
    """What the model would have written of a conversation that ends with calls. None if that does
    not follow the prompt, as where the prompt opens a thought that history leaves out."""
    if not whole.startswith(prompt):
        prompt = re.sub(r"<think>\s*</think>\s*$", "", prompt)
        whole = whole.replace(prompt + "</think>", prompt)
        if not whole.startswith(prompt) or "</think>" in whole.removeprefix(prompt):
            return None
    answer = whole.removeprefix(prompt)
    reasoning = description.get("reasoning", {})
    if prompt.rstrip().endswith(reasoning.get("open", "\0")) and reasoning["close"] not in answer:
        return None
    last_call = max(answer.rfind(name) for name in SCHEMAS)
    stops = [
        answer.find(stop, last_call)
        for stop in description["ends"]
        if stop not in description["layout"]["after_calls"]
    ]
    return answer[: min((at for at in stops if at >= 0), default=len(answer))]


def own_answers(chat: ChatTemplate, description: Json, name: str = "") -> Iterator[str]:
    prompt = chat.render(QUESTION, tools=TOOLS, add_generation_prompt=True)
    id = description["calls"].get("id", "call{number:05}")
    calls = [
        {
            "id": id.format(name=tool, number=at),
            "type": "function",
            "function": {"name": tool, "arguments": given},
        }
        for at, (tool, given) in enumerate(CALLS)
    ]
    groups = [[call] for call in calls] + [calls[1:3]] * description["can"]["parallel_calls"]
    thoughts: list[Json] = [{}, {"reasoning_content": "Is 1 < 2?\n\nYes."}]
    for group in groups:
        for thought in thoughts:
            message: Json = {"role": "assistant", "content": "", "tool_calls": group, **thought}
            whole = chat.render([*QUESTION, message], tools=TOOLS)
            answer = answer_in(whole, prompt, description)
            if answer and BEYOND_LIMITS.get(name, "\0") not in answer:
                yield answer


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
