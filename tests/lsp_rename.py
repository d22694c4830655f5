"""The language server's references and renaming."""

import json
import re
import unittest
from typing import Any

from lsp_client import Client, position_of
from support import PROGRAM, CantripTest

# Each case has the templates of a project. Each `¦x` is a place of one symbol, and no other `x` is.
CASES: list[dict[str, str]] = [
    {"t": "{% set ¦x = 1 %}x {{ ¦x + a.x }}{{ 'x' }}{# x #}{{ dict(x=(¦x)) }}🙂{{ ¦x }}"},
    {"t": "{{ x }}{% for ¦x in [x] if ¦x %}{{ ¦x }}{% else %}{{ x }}{% endfor %}{{ x }}"},
    {"t": "{% set ¦x = 1 %}{% for i in [1] %}{% set ¦x = ¦x + 1 %}{{ ¦x }}{% endfor %}"},
    {"t": "{% set ¦x = 1 %}{% for i in [1] %}{% if a %}{% set ¦x = 2 %}{% endif %}"
          "{{ ¦x }}{% endfor %}"},
    {"t": "{% set x = 1 %}{% with ¦x = x %}{{ ¦x }}{% endwith %}{% macro m(x) %}{% endmacro %}"},
    {"t": "{% set ¦x = namespace() %}{% set ¦x.x = 1 %}{% set y %}{{ ¦x.x }}{% endset %}"},
    {"t": "{% macro ¦x() %}{{ caller() }}{% endmacro %}{% call ¦x() %}x{% endcall %}"},
    {
        "lib": "{% macro ¦x(x) %}{{ x }}{% endmacro %}",
        "a": "{% from 'lib' import ¦x %}{{ ¦x(x=1) }}",
        "b": "{% from 'lib' import ¦x as y %}{% set x = 2 %}{{ y(x) }}",
        "sub/c": "{% import 'lib' as m %}{{ m.¦x(1) }}{{ a.x }}",
        "d": "{% macro x() %}{% endmacro %}{{ x() }}",
    },
    {
        "lib": "{% macro m(¦x=0) %}{{ ¦x }}{% endmacro %}{{ m(¦x=1) }}",
        "a": "{% from 'lib' import m as n %}{% import 'lib' as l %}{{ n(¦x=x) }}{{ l.m(¦x=1) }}",
    },
    {"lib": "", "a": "{% import 'lib' as ¦x %}{{ ¦x.x }}"},
    {
        "t": "{{ x }}{% for ¦x in [1] %}{% include 'middle' %}{% include 'own' %}{% endfor %}",
        "middle": "{% include ['gone', 'row'] %}",
        "row": "{{ ¦x }}",
        "own": "{% set x = 2 %}{{ x }}",
    },
    {
        "base": "{% block ¦x %}{{ x }}{% endblock ¦x %}{{ self.¦x() }}",
        "middle": "{% extends 'base' %}",
        "child": "{% extends 'middle' %}{% block ¦x %}x{% endblock %}",
        "other": "{% block x %}{% endblock %}",
    },
    {"base": "{{ ¦x }}", "child": "{% extends 'base' %}{% set ¦x = 1 %}", "other": "{{ x }}"},
]


class Renaming(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.client = Client(PROGRAM)
        self.addCleanup(lambda: self.assertEqual(self.client.close(), 0))

    def rename(self, text: str, offset: int, name: str) -> Any:
        parameters = {"position": position_of(text, offset), "newName": name}
        parameters["textDocument"] = self.client.document
        return self.client.exchange(id=1, method="textDocument/rename", params=parameters)

    def test_from_each_place_all_are_found(self) -> None:
        for number, case in enumerate(CASES):
            self.write(f"{number}/cantrip.json", {"dialect": "jinja"})
            places = []
            for name, marked in case.items():
                text = marked.replace("¦", "")
                path = self.write(f"{number}/{name}", text).resolve()
                starts = enumerate(re.finditer("¦", marked))
                places += [(path, text, found.start() - index) for index, found in starts]
            expected = sorted(json.dumps([p.as_uri(), position_of(t, at)]) for p, t, at in places)
            for path, text, offset in places:
                with self.subTest(text=text, offset=offset):
                    self.client.open(path, text)
                    found = self.client.ask("references", position=position_of(text, offset + 1))
                    starts_found = [[one["uri"], one["range"]["start"]] for one in found]
                    self.assertEqual(sorted(map(json.dumps, starts_found)), expected)
                    changes = self.rename(text, offset, "longer")["result"]["changes"]
                    edits = [[u, e["range"]["start"]] for u, all in changes.items() for e in all]
                    self.assertEqual(sorted(map(json.dumps, edits)), expected)

    def test_definitions_can_be_left_out(self) -> None:
        text = "{% set x = 1 %}{{ x }}"
        self.client.open(self.work / "t", text)
        context = {"includeDeclaration": False}
        [use] = self.client.ask("references", position=position_of(text, 7), context=context)
        self.assertEqual(use["range"]["start"]["character"], 18)

    def test_what_would_change_the_meaning_is_refused(self) -> None:
        self.write("row", "{{ taken }}")
        for marked, name, complaint in [
            ("{% for ¦x in a %}{{ x }}{{ y }}{% endfor %}", "y", "already means"),
            ("{% set ¦x = 1 %}{% for y in a %}{{ x }}{% endfor %}", "y", "already means"),
            ("{% set ¦x = 1 %}{% include 'row' %}", "taken", "already means"),
            ("{{ ¦x }}", "a b", "no valid name"),
            ("{{ ¦x }}", "true", "no valid name"),
            ("{{ ¦x }}", "", "no valid name"),
            ("{{ ¦range(2) }}", "y", "built in"),
            ("{{ a | ¦upper }} x", "y", "only a variable"),
            ("{{ ¦x }}{{ x + }}", "y", "syntax error"),
        ]:
            with self.subTest(marked):
                text = marked.replace("¦", "")
                self.client.open(self.work / "t", text)
                answer = self.rename(text, marked.index("¦"), name)
                self.assertIn(complaint, answer["error"]["message"])


if __name__ == "__main__":
    unittest.main()
