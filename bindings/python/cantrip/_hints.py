"""What pydantic makes of a function's hints. Only this module imports pydantic."""

import dataclasses
import functools
import inspect
import sys
import types
import typing
from collections.abc import Callable
from typing import Any

try:
    import pydantic_core
    import typing_extensions
    from pydantic import PydanticUserError, TypeAdapter, ValidationError, WithJsonSchema
    from pydantic.json_schema import GenerateJsonSchema
except ImportError as missing:
    raise ImportError(
        "a function needs pydantic 2 to be a tool; run: pip install 'cantrip[tools]'"
    ) from missing


class _Generator(GenerateJsonSchema):  # type: ignore[misc]
    """Leaves out what would cost a model tokens and tell it nothing."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default", "skipped-discriminator"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value


def _accept_typed_dicts(hint: Any, seen: set[type]) -> None:
    """Before Python 3.12, pydantic takes only the TypedDict of typing_extensions. So each of
    typing's own in a hint is told to stand for a copy of that kind."""
    for member in typing.get_args(hint):
        _accept_typed_dicts(member, seen)
    is_typed_dict = typing.is_typeddict(hint)
    if not isinstance(hint, type) or hint in seen:
        return
    if not is_typed_dict and not dataclasses.is_dataclass(hint):
        return
    seen.add(hint)
    kind: Any = hint
    fields = typing.get_type_hints(kind, include_extras=True)
    for field in fields.values():
        _accept_typed_dicts(field, seen)
    if is_typed_dict and "__get_pydantic_core_schema__" not in vars(kind):
        extensions: Any = typing_extensions
        for key in kind.__optional_keys__:
            if typing.get_origin(fields[key]) is not extensions.Required:
                fields[key] = extensions.NotRequired[fields[key]]
        copy = extensions.TypedDict(kind.__name__, fields)
        copy.__doc__, copy.__module__ = kind.__doc__, kind.__module__
        kind.__get_pydantic_core_schema__ = lambda _, handler: handler.generate_schema(copy)


def _with_visible_any(hint: Any) -> Any:
    """pydantic gives `list` and `list[Any]` the same schema, and transformers does not. Here the
    second gets items that have only a default."""
    if hint is Any:
        return typing.Annotated[Any, WithJsonSchema({"default": None})]
    origin, members = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(hint, types.UnionType):
        origin = typing.Union
    if origin in (list, dict, typing.Union) and members:
        return origin[tuple(map(_with_visible_any, members))]
    return hint


def _named_parameters(function: Any, signature: inspect.Signature) -> list[inspect.Parameter]:
    """What a model may give. It must not see or replace what a `functools.partial` has bound."""
    bound = function.keywords if isinstance(function, functools.partial) else {}
    return [
        one if one.kind is one.VAR_KEYWORD else one.replace(kind=one.KEYWORD_ONLY)
        for one in signature.parameters.values()
        if one.kind is not one.VAR_POSITIONAL and one.name not in bound
    ]


def _stand_in(function: Any, parameters: list[inspect.Parameter]) -> Any:
    """A function with these parameters, which gives its arguments back. pydantic calls a function
    as soon as it has checked the arguments, and the real one must not run yet."""

    def arguments(**named: Any) -> dict[str, Any]:
        return named

    setattr(arguments, "__signature__", inspect.Signature(parameters))
    arguments.__annotations__ = {
        one.name: one.annotation for one in parameters if one.annotation is not one.empty
    }
    arguments.__module__ = getattr(function, "func", function).__module__
    return arguments


class Hints:
    """The hints of one function. A parameter that JSON cannot stand for is a TypeError."""

    def __init__(self, function: Callable[..., Any], name: str, shows_any: bool) -> None:
        signature = inspect.signature(function, eval_str=True)
        if shows_any:
            signature = signature.replace(
                parameters=[
                    one.replace(annotation=_with_visible_any(one.annotation))
                    for one in signature.parameters.values()
                ],
                return_annotation=_with_visible_any(signature.return_annotation),
            )
        self.parameters = _named_parameters(function, signature)
        self.has_result = signature.return_annotation is not signature.empty
        self._result_hint = signature.return_annotation if self.has_result else Any
        if sys.version_info < (3, 12):
            for hint in (self._result_hint, *(one.annotation for one in self.parameters)):
                _accept_typed_dicts(hint, set())
        try:
            self._arguments = TypeAdapter(_stand_in(function, self.parameters))
            self.schema = self._arguments.json_schema(schema_generator=_Generator)
        except PydanticUserError as problem:
            cause = problem.message.partition(". ")[0]
            raise TypeError(f"{name} cannot be a tool: {cause}") from problem

    @functools.cached_property
    def _result(self) -> Any:
        """None for a hint that pydantic does not know, which does not stop a tool from running."""
        try:
            adapter = TypeAdapter(self._result_hint)
            return adapter if adapter.pydantic_complete else None
        except PydanticUserError:
            return None

    def result_schema(self) -> dict[str, Any] | None:
        if not self.has_result or self._result is None:
            return None
        try:
            schema: dict[str, Any] = self._result.json_schema(schema_generator=_Generator)
        except PydanticUserError:
            return None
        return schema

    def convert(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments as the function wants them, or a ValueError that a model can act on."""
        try:
            converted: dict[str, Any] = self._arguments.validate_json(
                pydantic_core.to_json(arguments, fallback=str)
            )
        except ValidationError as problem:
            faults = (
                f"the argument '{'.'.join(map(str, fault['loc']))}' is wrong: {fault['msg']}"
                for fault in problem.errors()
            )
            raise ValueError("; ".join(faults)) from None
        return converted

    def write(self, result: Any, fallback: Callable[[Any], Any]) -> Any:
        """A result as JSON can hold it. `fallback` gets the objects that pydantic does not know."""
        if self._result is None:
            return pydantic_core.to_jsonable_python(result, by_alias=False, fallback=fallback)
        return self._result.dump_python(result, mode="json", warnings=False, fallback=fallback)
