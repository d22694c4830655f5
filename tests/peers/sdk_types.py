"""Makes values of the types of the `openai` and `anthropic` packages, and checks requests."""

import collections.abc
import functools
import random
import types
import typing
from typing import Any, Literal, get_args, get_origin

import pydantic
from anthropic.types.beta.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from typing_extensions import Annotated, NotRequired, Required, get_type_hints, is_typeddict

Json = dict[str, Any]
REQUESTS = {
    "openai": CompletionCreateParamsNonStreaming,
    "responses": ResponseCreateParamsNonStreaming,
    "anthropic": MessageCreateParamsNonStreaming,
}
# The SDKs call these optional, but a server sends them, and a request needs them.
ALWAYS_SENT = {"type", "title", "document_title"}
WORDS = ["tide", "潮汐", "naïve 🙂", 'a "quoted"\nline', "{{ 7 * 7 }}", "$text", "a\\b"]


def choices(hint: Any) -> list[Any]:
    """The members of a union, without their annotations."""
    if get_origin(hint) in (Annotated, Required, NotRequired):
        return choices(get_args(hint)[0])
    if get_origin(hint) in (typing.Union, types.UnionType):
        return [one for member in get_args(hint) for one in choices(member)]
    return choices(hint.__value__) if hasattr(hint, "__value__") else [hint]


def is_model(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, pydantic.BaseModel)


def generate(hint: Any, dice: random.Random, depth: int = 0) -> Any:
    """A value of an answer's type, as it is on the wire."""
    hint = dice.choice([one for one in choices(hint) if one not in [types.NoneType]] or [None])
    origin = get_origin(hint)
    if origin is Literal:
        return dice.choice(get_args(hint))
    if origin is list:
        count = dice.randint(1, 2) if depth < 5 else 0
        return [generate(get_args(hint)[0], dice, depth + 1) for _ in range(count)]
    if origin is dict:
        return {"key": generate(get_args(hint)[1], dice, depth + 1)}
    if is_model(hint):
        hint.model_rebuild()
        return {
            field.alias or name: generate(field.annotation, dice, depth + 1)
            for name, field in hint.model_fields.items()
            if field.is_required() or name in ALWAYS_SENT or (depth < 5 and dice.random() < 0.6)
        }
    word = f"{dice.choice(WORDS)} {dice.randrange(10**6)}"
    simple = {str: word, int: dice.randrange(99), float: 0.25, bool: dice.random() < 0.5}
    return simple.get(hint, {"type": "data", "word": word})


@functools.cache
def fields_of(hint: Any) -> Json:
    return get_type_hints(hint, include_extras=True)


class Refused(ValueError):
    """A value that a request's type does not allow."""


def _project_one(value: Any, hint: Any, path: str) -> Any:
    origin = get_origin(hint)
    if is_typeddict(hint) and isinstance(value, dict):
        fields = fields_of(hint)
        for name, field in sorted(fields.items(), key=lambda pair: pair[0] != "type"):
            if get_origin(field) is Required and name not in value:
                raise Refused(f"{path} lacks {name}")
        if "type" in value and "type" in fields:
            project(value["type"], fields["type"], "")
        return {
            key: project(item, fields[key], f"{path}.{key}")
            for key, item in value.items()
            if key in fields
        }
    if origin in (dict, collections.abc.Mapping) and isinstance(value, dict):
        return {key: project(item, get_args(hint)[1], path) for key, item in value.items()}
    if origin not in (None, Literal, dict, collections.abc.Mapping) and isinstance(value, list):
        return [project(item, get_args(hint)[0], f"{path}[{at}]") for at, item in enumerate(value)]
    is_number = hint is float and type(value) is int
    if hint in (object, Any, type(value)) or is_number:
        return value
    if origin is Literal and value in get_args(hint):
        return value
    raise Refused(path and f"{path} cannot be {value!r:.200}")


def project(value: Any, hint: Any, path: str = "request") -> Any:
    """The value with only the fields that a request's type has."""
    fitting, problems = [], []
    for choice in choices(hint):
        try:
            fitting.append(_project_one(value, choice, path))
        except Refused as problem:
            problems.append(str(problem))
    if not fitting:
        raise Refused(max(problems, key=lambda text: len(text.partition(" ")[0])))
    return max(fitting, key=lambda one: len(repr(one)))


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def known_part(api: str, body: Json) -> Json:
    """What the SDK's type knows of a request's body. It raises if the type refuses that."""
    settings: Json = {"model": "m", **({"max_tokens": 9} if api == "anthropic" else {})}
    known: Json = project(body | settings, REQUESTS[api])
    return {key: value for key, value in known.items() if key not in settings}
