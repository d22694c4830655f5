"""Times cantrip.jinja beside Jinja2, on the shapes of data and of use that programs have.

Each shape is one function, which is given either library. Run it with build/venv's Python. The
shape with pydantic's models is left out where that is not installed.
"""

import collections
import dataclasses
import datetime
import enum
import importlib
import importlib.util
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import cantrip.jinja
import jinja2
import measure
from measure import short

ROUNDS = 9
Render = Callable[[], str]
Shape = Callable[[Any], Render]

CHAT = """You are {{ assistant }}. Answer in {{ language | default('English') }}.
{% for message in messages %}
{%- if message.role == 'user' %}User {{ loop.index }}: {{ message.text | trim }}
{% else %}Assistant: {{ message.text }} ({{ message.tokens }} tokens)
{% endif %}
{%- endfor %}"""


class Role(str, enum.Enum):
    USER = "user"
    ASSISTANT = "assistant"


@dataclasses.dataclass
class Message:
    role: str
    text: str
    tokens: int

    def summary(self) -> str:
        return self.text[:20]


def chat(make: Callable[..., Any], role: Callable[[str], Any] = str) -> dict[str, Any]:
    messages = [
        make(
            role=role(("user", "assistant")[number % 2]),
            text=f"The parcel {number} left the depot on Tuesday, and should be with you soon. ",
            tokens=17 + number,
        )
        for number in range(20)
    ]
    return {"assistant": "a helpful clerk", "messages": messages}


def prepared(environment: Any, source: str, data: dict[str, Any]) -> Render:
    return partial(environment.from_string(source).render, **data)


def with_dicts(library: Any) -> Render:
    return prepared(library.Environment(), CHAT, chat(dict))


def with_dataclasses(library: Any) -> Render:
    return prepared(library.Environment(), CHAT, chat(Message))


def with_models(library: Any) -> Render:
    fields = {"role": (str, ...), "text": (str, ...), "tokens": (int, ...)}
    model = importlib.import_module("pydantic").create_model("Message", **fields)
    return prepared(library.Environment(), CHAT, chat(model))


def with_named_tuples(library: Any) -> Render:
    turn = collections.namedtuple("turn", "role text tokens")
    return prepared(library.Environment(), CHAT, chat(turn))


def with_enums(library: Any) -> Render:
    return prepared(library.Environment(), CHAT, chat(Message, Role))


def in_strict_sandbox(library: Any) -> Render:
    sandbox = importlib.import_module(f"{library.__name__}.sandbox")
    environment = sandbox.SandboxedEnvironment(undefined=library.StrictUndefined)
    return prepared(environment, CHAT, chat(Message))


def with_own_list(library: Any) -> Render:
    source = """{% set seen = [] %}{% for message in messages %}
{%- if message.tokens is odd %}{% set _ = seen.append(message.text) %}{% endif %}
{%- endfor %}{{ seen | length }} of them: {{ seen | join('; ') }}"""
    return prepared(library.Environment(), source, chat(dict))


def with_filters(library: Any) -> Render:
    source = """{{ messages | selectattr('role', 'eq', 'user') | map(attribute='text') | join }}
{% for one in messages | sort(attribute='tokens', reverse=true) %}{{ one.tokens }} {% endfor %}"""
    return prepared(library.Environment(), source, chat(Message))


def with_escaping(library: Any) -> Render:
    return prepared(library.Environment(autoescape=True), CHAT, chat(Message))


def with_inheritance(library: Any) -> Render:
    sources = {
        "base": "Rules first. {% block body %}{% endblock %}",
        "line": "{{ message.role }}: {{ message.text }}",
        "chat": "{% extends 'base' %}{% block body %}"
        "{% for message in messages %}{% include 'line' %}{% endfor %}{% endblock %}",
    }
    environment, data = library.Environment(loader=library.DictLoader(sources)), chat(Message)
    return lambda: str(environment.get_template("chat").render(data))


def with_async(library: Any) -> Render:
    async def language() -> str:
        return "French"

    source = CHAT.replace("language |", "language() |")
    template = library.Environment(enable_async=True).from_string(source)
    data = chat(Message) | {"language": language}

    def render() -> str:
        """Nothing here pauses, so no event loop is needed, and none is timed."""
        try:
            template.render_async(data).send(None)
        except StopIteration as stop:
            return str(stop.value)
        raise AssertionError("the render paused")

    return render


def with_new_environment(library: Any) -> Render:
    data = chat(Message)

    def render() -> str:
        environment = library.Environment(trim_blocks=True)
        environment.filters["shout"] = str.upper
        return str(environment.from_string(CHAT).render(data))

    return render


def _word_count(text: str) -> int:
    return len(text.split())


def calling(source: str) -> Shape:
    def shape(library: Any) -> Render:
        environment = library.Environment()
        environment.filters["words"] = environment.globals["words"] = _word_count
        environment.filters["signed"] = library.pass_context(lambda own, _: own["assistant"])
        data = chat(Message) | {"day": datetime.date(2026, 1, 2)}
        return prepared(environment, "{% for m in messages %}" + source + "{% endfor %}", data)

    return shape


SHAPES: dict[str, Shape] = {
    "dicts": with_dicts,
    "dataclasses": with_dataclasses,
    "pydantic models": with_models,
    "named tuples": with_named_tuples,
    "enums": with_enums,
    "a sandbox with StrictUndefined": in_strict_sandbox,
    "appending to its own list": with_own_list,
    "filters over objects": with_filters,
    "autoescaping": with_escaping,
    "inheritance and includes": with_inheritance,
    "async": with_async,
    "a new environment for each call": with_new_environment,
}
CALLS: dict[str, Shape] = {
    "a global function": calling("{{ words(m.text) }}"),
    "a filter": calling("{{ m.text | words }}"),
    "a filter with pass_context": calling("{{ m.text | signed }}"),
    "a method": calling("{{ m.summary() }}"),
    "a method written in C": calling("{{ day.isoformat() }}"),
}


def compare(title: str, shapes: dict[str, Shape]) -> None:
    rows, ratios = [], []
    for name, shape in shapes.items():
        calls = {"ours": shape(cantrip.jinja), "theirs": shape(jinja2)}
        measure.require_same_output(name, (measure.fingerprint(call()) for call in calls.values()))
        rounds = [
            {side: measure.nanoseconds(call, 0.03) / 1000 for side, call in calls.items()}
            for _ in range(ROUNDS)
        ]
        ours, theirs = ([one[side] for one in rounds] for side in calls)
        ratios.append(measure.ratio(theirs, ours))
        rows.append([name, *map(short, measure.medians(rounds).values()), short(ratios[-1]) + "×"])
    rows.append(["geometric mean", "", "", short(statistics.geometric_mean(ratios)) + "×"])
    measure.print_table(title, ["shape", "Cantrip", "Jinja2", "ratio"], rows)


def main() -> None:
    if not importlib.util.find_spec("pydantic"):
        del SHAPES["pydantic models"]
        print("pydantic is not installed, so its shape is left out.", file=sys.stderr)
    compare("cantrip.jinja, in µs", SHAPES)
    compare("A call of Python for each item, in µs", CALLS)


if __name__ == "__main__":
    main()
