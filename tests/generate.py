"""Makes random templates from a seed, for the differential test.

Expressions are mostly of the type that their place wants, so that most templates give text.
"""

import random
import re
from typing import Any

DATA: dict[str, Any] = {
    "n": 3,
    "z": 0,
    "f": -2.5,
    "s": " Hello, <b>wörld</b> 你好\n",
    "w": "a,b;c d",
    "e": "",
    "nil": None,
    "yes": True,
    "xs": [3, 1, 2, 1],
    "ws": ["pear", "Apple", "fig"],
    "d": {"a": 1, "b": "two", "items": [1], "c": {"k": None}},
    "ms": [
        {"role": "system", "content": "be 'brief'", "n": 2},
        {"role": "user", "content": " 问题 ", "n": 1, "tags": ["x", "y"]},
        {"role": "assistant", "content": "<think>a</think>b", "n": 2},
    ],
}

FILES = {
    "part": "({{ a }}|{{ n }}{% set b = 7 %}{{ b }})",
    "library": "{% macro m(p=1) %}[{{ p }}{{ a }}]{% endmacro %}{% set b = 'lib' %}text",
    "base": "<{% set c = 9 %}{% block one %}1{{ a }}{% endblock %}|"
    "{% for b in xs[:] %}{% block two scoped %}{{ b }}{% endblock %}{% endfor %}>",
}

# A capital letter after $ is filled in: Integer, String, List, Mapping, Boolean, Any, Variable,
# or a body of statements: T for plain, O inside a loop, N in a new function.
RULES = {
    "I": [
        "n", "z", "0", "1", "2", "-1", "7", "0x10", "1_0", "d.a",
        "xs[0]", "xs.1", "ms[1].n", "ns.i",
        "$I + $I", "$I - $I", "$I * $I", "$I // $I", "$I % $I",
        "($I)", "-$I", "n ** 2", "$L|length",
        "$S|length", "xs|sum", "($I)|abs", "($S)|int", "f|round|int", "w.find($S)", "xs|max",
        "($I if $B else $I)", "($S).count('a')", "$M|count", "$S|wordcount",
    ],
    "S": [
        "s", "w", "e", "'a'", '"b c"', "'<'", "'\\n'", "'é中'",
        "'x' 'y'", "d.b", "ms[0].role", "ns.s",
        "ms[-1]['content']", "ws[1]", "$S + $S", "$S ~ $A", "$A ~ $S ~ $A", "($S) * $I", "($S)[$I]",
        "($S)[$I:]", "($S)[:$I]", "($S)[::-1]", "($S)[$I:$I:$I]", "($S)|upper", "($S)|lower",
        "($A)|trim", "($S)|title", "($A)|string", "($A)|tojson", "($L)|join($S)", "($A)|e",
        "($S)|safe", "($S)|replace($S, $S)", "($S).strip()",
        "($S).replace('a', 'é')", "($S)|indent",
        "($S)|truncate(8)", "($S)|center(9)", "'%s-%d' % ($A, $I)", "'{}:{:>4}'.format($A, $I)",
        "($S if $B else $S)", "($S or $S)", "$V|default($S)",
        "m($A)", "m()", "m(p=$A)", "($S)|first",
        "($S)|urlencode", "($S)|capitalize", "'-'.join(ws)", "($M)|xmlattr", "($A)|pprint",
    ],
    "L": [
        "xs", "ws", "ms", "[]", "ns.l", "[$A]", "[$I, $I, $I]", "[$S, $S,]", "($I, $A)", "$L + $L",
        "($L)[$I:]", "($L)[:$I]", "($L)[::$I]", "range($I)|list", "($S).split()", "($S).split(',')",
        "($S)|list", "($L)|reverse|list", "xs|sort(reverse=$B)", "ws|sort", "($L)|unique|list",
        "($L)|select|list", "xs|reject('odd')|list", "ws|map('upper')|list", "($M).keys()|list",
        "ms|map(attribute='role')|list", "ms|selectattr('n', 'eq', $I)|list", "($M)|items|list",
        "($L)|batch(2)|list", "($M)|dictsort", "ms|groupby('n')", "($L) * 2", "($L or $L)",
    ],
    "M": [
        "d", "ms[1]", "d.c", "{}", "{'a': $A}", "{$S: $I, 'k': $S}", "dict(x=$A, **d)",
        "($M if $B else $M)", "ms|first",
    ],
    "B": [
        "yes", "true", "False", "$A", "not $B", "$B and $B", "$B or $B", "($B)", "$I < $I",
        "$I <= $I < $I", "$A == $A", "$A != $A", "$S > $S", "$S in $S", "$A in $L", "$S not in $M",
        "$A in ['a', 1, none]", "ms[$I].role == 'user'", "d['b'] != 'two'", "$V is defined",
        "$V is undefined", "($A) is none", "($A) is not string", "($A) is mapping",
        "($A) is iterable", "($A) is number", "($I) is odd", "n is divisibleby 3", "n is in xs",
        "($S).startswith($S)", "($A) is sequence",
    ],
    "A": [
        "$I", "$S", "$L", "$M", "($B)", "$V", "$V", "f", "nil", "none", "1.5", "1e21", "$I / $I",
        "f * $I", "d.items|length if false else d['items']", "($M).a", "($M)[$S]", "($M).get($S)",
        "($L)[$I]", "($L)|last", "($A if $B)", "($A and $A)", "d.c.k", "gone", "$V.role",
    ],
    "V": ["a", "b", "c", "a", "b", "n", "gone"],
    "T": [
        "text", " ", "\n", "  \n  ", "é\n", "{ } %", "{{ $A }}", "{{ $S }}", "{{ $V }}", "{{ $V }}",
        "{{ $A, $A }}", "{# note #}", "{% raw %} {{ a }}\n{% endraw %}", "$T$T", "$T$T$T", "$T\n$T",
        "{% set $V = $A %}", "{% set $V = $A %}", "{% set a, b = $I, $S %}", "{% set ns.i = $I %}",
        "{% set ns.s = ns.s + $S %}", "{% set ns.l = ns.l + [$A] %}", "{% set ns.s = $S ~ ns.s %}",
        "{% set $V %}$N{% endset %}",
        "{% set $V | upper %}$N{% endset %}", "{% do xs.append($I) %}",
        "{% do d.update(k=$A) %}", "{% do ns.l.append($S) %}", "{% if $B %}$T{% endif %}",
        "{% if $B %}$T{% else %}$T{% endif %}",
        "{% if $B %}$T{% elif $B %}$T{% else %}$T{% endif %}",
        "{% for $V in ($L)|list %}$O{% endfor %}", "{% for $V in ($S) %}$O{% endfor %}",
        "{% for $V in range($I) if $B %}$O{% endfor %}", "{% for a in ws|select %}$O{% endfor %}",
        "{% for $V in ($L)|list if $B %}$N{{ loop.last }}{% else %}$N{% endfor %}",
        "{% for a, b in ms[1].items() %}$O{% endfor %}",
        "{% for c, a in d.c|items %}$O{% endfor %}",
        "{% for a in [[1, [2]], 3] recursive %}$N{{ loop(a) if a is iterable else loop.depth }}"
        "{% endfor %}",
        "{% with $V = $A, c = $A %}$T{% endwith %}", "{% filter upper %}$N{% endfilter %}",
        "{% macro k($V, p=$A) %}$N{% endmacro %}$T{{ k($A) }}{{ k() }}",
        "{% macro j() %}$N{{ caller($A) }}{{ varargs }}{% endmacro %}"
        "{% call($V) j(1) %}$N{% endcall %}",
        "{% autoescape true %}$T{% endautoescape %}", "{% include 'part' %}",
        "{% include ['none', 'part'] %}", "{% include $S ignore missing %}",
        "{% import 'library' as lib %}{{ lib.m($A) }}{{ lib.b }}",
        "{% from 'library' import m as c, b with context %}{{ c() }}",
    ],
    "O": [
        "$T", "$T$O", "$O$T", "{{ loop.index }}", "{{ loop.last }}", "{{ loop.revindex0 }}",
        "{{ loop.previtem }}/{{ loop.nextitem }}", "{{ loop.cycle($S, $S) }}", "{{ loop.length }}",
        "{{ loop.changed($A) }}", "{% if $B %}{% break %}{% endif %}$O",
        "{% if $B %}$O{% continue %}{% endif %}$O", "{% set c = loop %}{{ c.first }}",
    ],
    "N": ["$T"],
}  # fmt: skip

PRELUDE = (
    "{% set ns = namespace(i=1, s='', l=[]) %}" "{% macro m(p='p') %}<{{ p }}{{ a }}>{% endmacro %}"
)
# Jinja2 mishandles `include … without context` inside a macro or a capture, so it stays outside.
ROOTS = [PRELUDE + "$T$T$T"] * 8 + [
    PRELUDE + "$T{% include 'part' without context %}$T",
    "{% extends 'base' %}" + PRELUDE + "{% set a = $A %}"
    "{% block one %}$T{{ super() }}{% endblock %}{% block two %}$T{% endblock %}",
]
OPTIONS = ["trim-blocks", "lstrip-blocks", "keep-trailing-newline", "autoescape", "strict"]


def expand(chance: random.Random, text: str, statements: int = 4, expressions: int = 3) -> str:
    """The two numbers are how many more levels of each there may be."""

    def fill(hole: re.Match[str]) -> str:
        choices = RULES[hole[1]]
        is_statement = hole[1] in "TON"
        if (statements if is_statement else expressions) <= 0:
            choices = [choice for choice in choices if "$" not in choice] or choices
        if is_statement:
            return expand(chance, chance.choice(choices), statements - 1, chance.randint(0, 3))
        return expand(chance, chance.choice(choices), statements, expressions - 1)

    return re.sub(r"\$([A-Z])", fill, text)


def vary_space(chance: random.Random, template: str) -> str:
    """Adds white space control to some tags."""

    def vary(tag: re.Match[str]) -> str:
        sign = chance.choice("-" if "{{" in tag[0] or "}}" in tag[0] else "-+")
        if chance.random() > 0.1:
            return tag[0]
        return tag[0][:2] + sign + " " if tag[0][0] == "{" else " " + sign + tag[0][1:]

    return re.sub(r"\{[{%] | [%}]\}", vary, template)


def template_for(seed: int) -> tuple[str, str, list[str]]:
    """A template, its dialect and its options."""
    chance = random.Random(seed)
    template = vary_space(chance, expand(chance, chance.choice(ROOTS)))
    dialect = "chat" if "{% do" not in template and chance.random() < 0.2 else "jinja"
    return template, dialect, [option for option in OPTIONS if chance.random() < 0.12]
