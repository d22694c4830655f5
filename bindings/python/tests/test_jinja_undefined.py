"""However a value is undefined, it is of the environment's class, with Jinja2's details."""

import collections
import types
import unittest
from typing import Any

import jinja2
import jinja2.sandbox
from cantrip import jinja
from cantrip.jinja import sandbox

EXPRESSIONS = """
nope ; {}.a ; {}[1] ; {}['a' | safe] ; [][0] ; none.a ; range(2)[5] ; {}.keys().a
[] | first ; [] | last ; [] | min ; [] | random ; queue | first ; queue | last ; stop() ; self.a
namespace().a ; namespace()[0] ; cycler(1) | attr('a') ; joiner().a ; ([] | map('e')).a
([{'a': 1}] | groupby('a'))[0].b ; [{}] | map(attribute='a') | first ; space.a ; space._p
"""
STATEMENTS = [
    "{% macro m(a) %}{{ a }}{% endmacro %}{{ m() }}",
    "{% macro m(a=b, b=1) %}{{ a }}{% endmacro %}{{ m() }}",
    "{% macro m() %}{{ caller }}{% endmacro %}{{ m() }}",
    "{% macro m() %}{{ caller() }}{% endmacro %}{% call(a) m() %}{{ a }}{% endcall %}",
    "{% macro m() %}{% endmacro %}{{ m.a }}",
    "{% macro m() %}{{ a }}{% endmacro %}{{ m() }}{% set a = 1 %}",
    "{% for i in [1] %}{{ a }}{% endfor %}{% set a = 1 %}",
    "{% for i in [1] %}{{ loop.a }}{% endfor %}",
    "{% for i in [1] %}{{ loop.previtem }}{{ loop['nextitem'] }}{% endfor %}",
    "{% block b %}{{ super }}{% endblock %}",
    "{% extends 'base' %}{% block b %}{{ super.super }}{% endblock %}",
    "{% import 'base' as module %}{{ module.a }}",
    "\n{% from 'base' import a as b %}{{ b }}",
]


def undefined_class(library: Any, kind: str) -> Any:
    class Detailed(library.Undefined):  # type: ignore[misc]
        def __str__(self) -> str:
            return f"{self._undefined_name}: {self._undefined_message}"

    class Stricter(library.StrictUndefined):  # type: ignore[misc]
        pass

    return {"debug": library.DebugUndefined, "detailed": Detailed, "stricter": Stricter}[kind]


def outcome(library: Any, boxed: Any, kind: str, source: str) -> str | None:
    loader = library.DictLoader({"main": source, "base": "{% block b %}{% endblock %}"})
    undefined = undefined_class(library, kind)
    environment = boxed.SandboxedEnvironment(undefined=undefined, loader=loader)
    space = types.SimpleNamespace(_p=1)
    try:
        template = environment.get_template("main")
        return str(template.render(queue=collections.deque(), stop=iter(()).__next__, space=space))
    except library.TemplateRuntimeError:
        return None


class Causes(unittest.TestCase):
    def test_each_cause_in_each_class(self) -> None:
        expressions = EXPRESSIONS.strip().replace("\n", " ; ").split(" ; ")
        for source in ["{{ %s }}" % one for one in expressions] + STATEMENTS:
            for kind in ("debug", "detailed", "stricter"):
                with self.subTest(source=source, kind=kind):
                    ours = outcome(jinja, sandbox, kind, source)
                    self.assertEqual(ours, outcome(jinja2, jinja2.sandbox, kind, source))
                    self.assertEqual(ours is None, kind == "stricter")
