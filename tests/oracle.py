"""Jinja2, set up as Cantrip's `jinja` and `chat` dialects are defined."""

import copy
import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NoReturn

import jinja2
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

NOW = datetime.fromisoformat("2026-08-04T14:30:25")

# Python warns about some of the code that Jinja2 generates for deliberately odd templates.
warnings.simplefilter("ignore")


class GenerationTag(Extension):
    tags = {"generation"}

    def parse(self, parser: Parser) -> jinja2.nodes.Node:
        tag = next(parser.stream)
        statements = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        call = self.call_method("print_body")
        return jinja2.nodes.CallBlock(call, [], [], statements, lineno=tag.lineno)

    def print_body(self, caller: Callable[[], str]) -> str:
        return caller()


class ChatEnvironment(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Releases before 3.1.5 forgot these two.
        if isinstance(obj, list) and attr in {"clear", "pop"}:
            return False
        return super().is_safe_attribute(obj, attr, value)


def chat_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | str | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    return json.JSONEncoder(
        ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    ).encode(value)


def raise_exception(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def environment(
    dialect: str, options: Iterable[str] = (), files: Mapping[str, str] | None = None
) -> jinja2.Environment:
    """`options` are the command line's flags, without their dashes."""
    settings: dict[str, Any] = {option.replace("-", "_"): True for option in options}
    settings["loader"] = jinja2.DictLoader(files or {})
    if settings.pop("strict", False):
        settings["undefined"] = jinja2.StrictUndefined
    if dialect == "jinja":
        extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
        return jinja2.Environment(extensions=extensions, **settings)
    settings.update(trim_blocks=True, lstrip_blocks=True)
    chat = ChatEnvironment(extensions=["jinja2.ext.loopcontrols", GenerationTag], **settings)
    chat.filters["tojson"] = chat_json
    chat.globals["raise_exception"] = raise_exception
    chat.globals["strftime_now"] = lambda format: NOW.strftime(format)
    return chat


def render(jinja: jinja2.Environment, source: str, data: Mapping[str, Any]) -> str | None:
    """The text, or None if Jinja2 fails in any way."""
    try:
        return jinja.from_string(source).render(copy.deepcopy(data))
    except Exception:
        return None
