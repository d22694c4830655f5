"""Why a value is undefined, in the words that Jinja2 has for it. `DebugUndefined` prints them."""

from __future__ import annotations

import functools
import re
from typing import Any

from ._rules import Rules

NO_ITEM = "No {} item, sequence was empty."
# For each of the engine's reasons: Jinja2's hint, and the name that it gives.
_REASONS = {
    "an empty sequence has no first item": (NO_ITEM.format("first"), None),
    "an empty sequence has no last item": (NO_ITEM.format("last"), None),
    "an empty sequence has no item to choose": (NO_ITEM.format("random"), None),
    "an empty sequence has no least or greatest item": (NO_ITEM.format("aggregated"), None),
    "there is no caller: .*": ("No caller defined", "caller"),
    "no parent template has the block (.*)": (r"there is no parent block called \1.", "super"),
}
# Where Jinja2 has the classes that the engine's own objects stand for.
_MODULES = {
    **dict.fromkeys(["Cycler", "Joiner", "Namespace"], "jinja2.utils"),
    **dict.fromkeys(["BlockReference", "LoopContext", "Macro"], "jinja2.runtime"),
    "TemplateReference": "jinja2.runtime",
    "TemplateModule": "jinja2.environment",
}


@functools.lru_cache(maxsize=256)
def _hint_and_name(reason: str) -> tuple[str, str | None]:
    for pattern, (hint, name) in _REASONS.items():
        if match := re.fullmatch(pattern, reason):
            return match.expand(hint), name
    return reason, None


def because(rules: Rules, reason: str) -> Any:
    hint, name = _hint_and_name(reason)
    return rules.undefined(hint, name=name)


def missing_argument(rules: Rules, name: str) -> Any:
    return rules.undefined(f"parameter {name!r} was not provided", name=name)


@functools.cache
def _stand_in(class_name: str, is_async: bool) -> object:
    """For one of the engine's objects, which lasts only for its render."""
    module = _MODULES.get(class_name, "builtins")
    if class_name == "LoopContext" and is_async:
        class_name = "AsyncLoopContext"
    return type(class_name, (), {"__module__": module})()


def missing_member(rules: Rules, class_name: str, key: Any) -> Any:
    return rules.undefined(obj=_stand_in(class_name, rules.environment.is_async), name=key)


def missing_import(rules: Rules, template: Any, name: str, line: int) -> Any:
    imported = rules.environment.get_template(template, rules.name).name
    place = f"line {line}" if rules.name is None else f"line {line} in {rules.name!r}"
    return rules.undefined(
        f"the template {imported!r} (imported on {place}) "
        f"does not export the requested name {name!r}",
        name=name,
    )


def stopped(rules: Rules) -> Any:
    return rules.undefined(
        "value was undefined because a callable raised a StopIteration exception"
    )
