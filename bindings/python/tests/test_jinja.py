"""cantrip.jinja. Each scenario runs on Jinja2 too, and the two must agree."""

import asyncio
import datetime
import importlib
import pickle
import unittest
from collections.abc import Callable
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

import jinja2
import markupsafe
from cantrip import jinja

SOURCES = {
    "base.html": "<{% block a %}{{ x }}{% endblock %}>",
    "child.txt": "{% extends 'base.html' %}{% block a %}{{ super() }}{{ x }}{% endblock %}",
    "macros": "{% macro twice(a, b=2) %}{{ a * b }}{{ g }}{% endmacro %}{% set n = 3 %}",
    "folder/outer": "{% include 'inner' %}",
    "folder/inner": "in",
}
Scenario = Callable[[Any], object]
SCENARIOS: list[Scenario] = []


def scenario(function: Scenario) -> None:
    SCENARIOS.append(function)


def outcome(environment: Any, source: str, **data: Any) -> str:
    """The text, or the kind of error."""
    try:
        return str(environment.from_string(source).render(data))
    except jinja2.TemplateError as error:
        return type(error).__name__


@scenario
def undefined_values(j: Any) -> object:
    class Loud(j.Undefined):  # type: ignore[misc]
        def __str__(self) -> str:
            return f"<{self._undefined_name}>"

    kinds = [j.Undefined, j.StrictUndefined, j.ChainableUndefined, j.DebugUndefined, Loud]
    uses = (
        "a | a.b.c | d.b | a is defined | a|default(1) | a|list | a + 1 | not a | a == a | 'x' ~ a"
    )
    return [
        outcome(j.Environment(undefined=kind), "{{ %s }}" % use, d={})
        for kind in kinds
        for use in uses.split(" | ")
    ]


@scenario
def a_package_loader_for_a_single_module(j: Any) -> object:
    return "zoo.py" in j.PackageLoader("zoo", ".").list_templates()


@scenario
def delimiters_and_line_statements(j: Any) -> object:
    environment = j.Environment("<%", "%>", "${", "}", "<%#", "%>", "#", "//", True, True, "\r\n")
    source = """{"a": ${ {"k": 1}["k"] -} , {{ b }}} // gone
  # for n in [1,
      2]:

  <%# note %>
  <% raw %>${ n }<% endraw -%> ${ n }${ 'x
y' }
  # endfor
end"""
    return outcome(environment, source), outcome(environment, "${ a"), outcome(environment, "# if")


@scenario
def settings_hooks_and_overlays(j: Any) -> object:
    environment = j.Environment(loader=j.DictLoader(SOURCES), autoescape=j.select_autoescape())
    environment.finalize = lambda value: "-" if value is None else value
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    environment.filters["shout"] = lambda text: environment.filters["upper"](
        text
    ) + markupsafe.Markup("<b>")
    return [
        environment.get_template("child.txt").render(x="&"),
        outcome(
            environment, "{{ n }} {{ {'b': '中', 'a': '<'} | tojson }} {{ '<a' | shout }}", n=None
        ),
        outcome(
            environment.overlay(trim_blocks=True, autoescape=False),
            "{% if 1 %}\n{{ '<' }}{% endif %}",
        ),
        environment.from_string("{% import 'macros' as m %}{{ m.twice(4) }}", {"g": "!"}).render(),
        environment.get_template("macros").module.twice("a", b=3),
        environment.compile_expression("a.b + 1")(a={"b": 2}),
        "".join(
            environment.from_string("{% include t %}").generate(t=environment.from_string("x"))
        ),
    ]


@scenario
def overrides(j: Any) -> object:
    class Own(j.Environment):  # type: ignore[misc]
        def getattr(self, owner: Any, name: str) -> Any:
            return owner[0] if name == "head" else super().getattr(owner, name)

        def join_path(self, name: str, parent: str) -> str:
            return parent.rpartition("/")[0] + "/" + name

    environment = Own(loader=j.DictLoader(SOURCES))
    source = (
        "{% for a in [[1], [2]] %}{{ a.head }}{{ loop.index }}{{ loop.cycle('a', "
        "'b') }}{% endfor %}"
    )
    return outcome(environment, source), environment.get_template("folder/outer").render()


@scenario
def a_function_in_the_data_that_asks_for_the_context(j: Any) -> object:
    look = j.pass_context(lambda context: context.get("b"))
    owner = type("Owner", (), {"look": j.pass_context(lambda self, context: context.get("b"))})()
    source = (
        "{% set b = 2 %}{{ look() }}{% set b = 3 %}{{ owner.look() }}{% set b = 4 %}{{ all[0]() }}"
        "{% set alias = look %}{% set b = 5 %}{{ alias() }}"
    )
    return outcome(j.Environment(), source, look=look, owner=owner, all=[look])


@scenario
def a_call_does_not_count_as_reading_the_variables(j: Any) -> object:
    source = "{{ plain() }}{% for i in [1] %}[{{ a }}]{% endfor %}{% set a = 6 %}"
    return outcome(j.Environment(), source, plain=int, a="from the data")


@scenario
def other_calls_of_the_data_leave_the_variables_alone(j: Any) -> object:
    source = (
        "{% set lazy = [1, 2] | map('string') %}{% macro m() %}{{ caller() }}{% endmacro %}"
        "{% for i in 'ab' %}{{ loop.cycle(plain(), 7) }}{% endfor %}"
        "{% call m() %}{{ lazy | join }}{% endcall %}{{ missing.method() }}"
    )
    return [outcome(j.Environment(), text, plain=int) for text in (source, source[:-22])]


@scenario
def functions_that_ask_for_the_context(j: Any) -> object:
    environment = j.Environment(extensions=["jinja2.ext.do"])
    environment.globals["look"] = j.pass_context(lambda context, name: context[name])
    environment.filters["escapes"] = j.pass_eval_context(lambda context, _: context.autoescape)
    environment.filters["apply"] = j.pass_environment(lambda own, macro: macro(own is environment))
    source = (
        "{% set b = 2 %}{% macro m(x) %}[{{ x }}]{% endmacro %}{{ look('a') }}"
        "{{ look('b') }}{{ m | apply }}"
    )
    return outcome(
        environment, source + "{% autoescape true %}{{ a | escapes }}{% endautoescape %}", a=1
    )


@scenario
def data_and_objects(j: Any) -> object:
    items: list[int] = []
    source = "{{ items.append(1) or price * 2 + 1 }} {{ day + week }} {{ price | round(1) }}"
    objects = {
        "price": Decimal("1.25"),
        "day": datetime.date(2026, 1, 1),
        "week": datetime.timedelta(7),
    }
    return outcome(j.Environment(), source, items=items, **objects), items


@scenario
def sandboxes(j: Any) -> object:
    sandbox = importlib.import_module(f"{j.__name__}.sandbox")
    thing = SimpleNamespace(_secret=1, erase=sandbox.unsafe(lambda: 1), items=[1])
    uses = [
        "t._secret",
        "t._secret.a",
        "t.erase()",
        "t.items.append(2)",
        "''.__class__.__mro__",
        "2 ** 3",
    ]

    class NoPowers(sandbox.SandboxedEnvironment):  # type: ignore[misc, name-defined]
        intercepted_binops = frozenset(["**"])

        def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> str:
            return f"{left}{operator}{right}"

    kinds = [sandbox.SandboxedEnvironment, sandbox.ImmutableSandboxedEnvironment, NoPowers]
    return [outcome(kind(), "{{ %s }}" % use, t=thing) for kind in kinds for use in uses]


@scenario
def what_a_template_needs(j: Any) -> object:
    meta = importlib.import_module(f"{j.__name__}.meta")
    parsed = j.Environment().parse(
        "{% set a = b %}{% for c in range(d) %}{{ a }}{{ c.e }}{% include ['x', "
        "f] %}{% endfor %}{% import 'y' as g %}"
    )
    return meta.find_undeclared_variables(parsed), list(meta.find_referenced_templates(parsed))


@scenario
def errors(j: Any) -> object:
    environment = j.Environment(
        loader=j.ChoiceLoader([j.PrefixLoader({}), j.DictLoader({"bad": "\n{{ 1 + }}"})])
    )
    try:
        return environment.get_template("bad")
    except j.TemplateSyntaxError as error:
        sources = ["{% include 'none' %}", "{% include ['a', 'b'] %}", "{{ a | unknown }}"]
        return error.lineno, error.name, [outcome(environment, source) for source in sources]


@scenario
def async_functions(j: Any) -> object:
    async def double(number: int) -> int:
        await asyncio.sleep(0)
        return 2 * number

    return asyncio.run(j.Template("{{ double(2) }}", enable_async=True).render_async(double=double))


@scenario
def identity(j: Any) -> object:
    word, source = "a word", "{{ a is sameas b }} {{ a is sameas c }} {{ a is sameas 'x' }}"
    numbers = "{{ 0 is sameas 0 }} {{ 0 is sameas false }} {{ 1000 is sameas 1001 }}"
    return j.Template(source + numbers).render(a=word, b=word, c=" ".join(word.split()))


@scenario
def strings_of_another_class(j: Any) -> object:
    class Masked(str):
        def __str__(self) -> str:
            return "***"

    source = "{{ safe ~ secret }} {{ '<' ~ secret }} {{ '{:>2}'.format(secret) }}"
    template = j.Environment(autoescape=True).from_string(source)
    return template.render(safe=markupsafe.Markup("<b>"), secret=Masked("open"))


@scenario
def a_loop_over_a_mapping_that_python_keeps(j: Any) -> object:
    loop = "{% for k, v in d.items() %}{{ keep(d) }}{{ k }}{{ v }}{% endfor %}"
    kept: list[object] = []
    return j.Template("{% set d = {'a': 1, 'b': 2, 'c': 3} %}" + loop).render(keep=kept.append)


class Jinja(unittest.TestCase):
    maxDiff = None

    def test_each_scenario_agrees_with_jinja2(self) -> None:
        for function in SCENARIOS:
            with self.subTest(function.__name__):
                self.assertEqual(function(jinja), function(jinja2))

    def test_what_is_out_of_scope_is_refused(self) -> None:
        class Compiling(jinja.Environment):
            code_generator_class = object

        self.assertRaises(NotImplementedError, Compiling)
        self.assertRaises(NotImplementedError, jinja.Environment, extensions=["jinja2.ext.i18n"])
        self.assertRaises(NotImplementedError, jinja.Environment, bytecode_cache=object())
        self.assertRaisesRegex(ImportError, "node tree", getattr, jinja, "nodes")

    def test_an_identity_that_is_not_known_is_refused(self) -> None:
        template = jinja.Template("{{ a is sameas b }}")
        for value in (1000, 1.5, (1, 2)):
            self.assertRaisesRegex(jinja.TemplateError, "use ==", template.render, a=value, b=value)

    def test_the_identity_of_a_string_that_python_got_as_a_copy_is_refused(self) -> None:
        template = jinja.Template("{{ first([a]) is sameas a }}")
        with self.assertRaisesRegex(jinja.TemplateError, "use =="):
            template.render(a="a word", first=lambda items: items[0])

    def test_a_loop_fails_if_a_key_is_exchanged_for_another(self) -> None:
        change = "{% if loop.last %}{{ d.pop('a') }}{{ d.update(z=1) }}{% endif %}"
        template = jinja.Template("{% for k in d %}" + change + "{% endfor %}")
        self.assertRaisesRegex(jinja.TemplateError, "changed", template.render, d={"a": 1, "b": 2})

    def test_a_macro_does_not_outlive_its_render(self) -> None:
        kept: list[Any] = []
        jinja.Template("{% macro m() %}{% endmacro %}{{ keep(m) }}").render(keep=kept.append)
        self.assertRaisesRegex(TypeError, "only for its render", lambda: kept[0]())

    def test_a_template_pickles(self) -> None:
        template = jinja.Template(
            "[[ a | upper ]]", variable_start_string="[[", variable_end_string="]]"
        )
        self.assertEqual(pickle.loads(pickle.dumps(template)).render(a="x"), "X")
