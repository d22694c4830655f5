"""The language server, and the project file that it shares with `check`."""

import json
import subprocess
import unittest
from typing import Any

import lsp_prefixes
from lsp_client import Client, position_of
from support import PROGRAM, PROJECT, CantripTest

# `¦` is the cursor. Each has labels that must be offered, and one that must not.
COMPLETIONS = [
    ("{% ¦", "for messages", "upper"),
    ("{{ a | ¦ }}", "upper mask", "defined"),
    ("{{ a is not ¦", "defined", "join"),
    (
        "{% set a = 1 %}{% for b in c %}{% endfor %}{% macro m(p) %}{{ ¦",
        "a m p user range 写手",
        "b",
    ),
    ("{{ user.¦", "name items", "upper"),
    ("{{ user.name.¦", "upper", "items"),
    ("{{ (user).¦", "upper items", "name"),
    ("{% set all = orders %}{% for o in all | reverse %}{{ o.lines[0].¦", "sku note", "lines"),
    ("{{ sys.¦", "date transcript task", "sys.date"),
    ("<<sys.task.¦", "topic", "date"),
    ("{{ role.¦", "写手 exist", "date"),
    ("{{ role.写手.¦", "output", "exist"),
    ("{% import 'macros' as m %}{{ m.¦", "row", "cell"),
    ("{% include '¦", "macros base", "cantrip.json"),
    ("{% extends 'base' %}{% block ¦", "rules", "row"),
    ("a <¦", "web_search set:task.", "upper"),
    ('<web_search count="1" ¦', "freshness", "body"),
    ("{¦", "agent_name 写手.输出", "web_search"),
    ("command=|<|¦", "notify", "web_search"),
    ('command=|<|notify(message="a", ¦', "receiver", "notify"),
]


class Server(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        project = {
            "include": ["parts"],
            "data": "data.json",
            "state": "state.json",
            "declare": "host.json",
        }
        self.write("cantrip.json", project)
        self.write(
            "data.json", {"user": {"name": "A"}, "orders": [{"lines": [{"sku": 1}, {"note": ""}]}]}
        )
        self.write("state.json", {"task": {"topic": 1}, "nodes": {"写手": {}}})
        self.write(
            "host.json", '[{"kind": "filter", "name": "mask", "parameters": "text, shown=4"}]'
        )
        self.write("parts/macros", "\r\n{% macro row(cell) %}{% endmacro %}")
        self.write("parts/base", "{% block rules %}{% endblock %}")
        self.path = self.write("提示 a/t.jinja", "")
        self.client = Client(PROGRAM)
        self.addCleanup(lambda: self.assertEqual(self.client.close(), 0))

    def at(self, feature: str, marked: str) -> Any:
        text = marked.replace("¦", "")
        self.client.open(self.path, text)
        return self.client.ask(feature, position=position_of(text, marked.index("¦")))

    def test_completion(self) -> None:
        for marked, wanted, unwanted in COMPLETIONS:
            with self.subTest(marked):
                labels = {item["label"] for item in self.at("completion", marked)}
                self.assertEqual((set(wanted.split()) - labels, unwanted in labels), (set(), False))

    def test_quick_fixes_after_wide_characters(self) -> None:
        text = (
            "中🙂 {{ user.nmae | trim(char='a') }}\r\n🙂{{ sys.dat() }}{{ 1 | uper }}<bset:tsak.a>"
        )
        self.assertEqual(len(self.client.open(self.path, text)), 5)
        whole = {"start": position_of(text, 0), "end": position_of(text, len(text))}
        edits = [
            one["edit"]["changes"][self.path.as_uri()][0]
            for one in self.client.ask("codeAction", range=whole)
        ]
        self.assertIn({"line": 0, "character": 12}, [edit["range"]["start"] for edit in edits])
        for edit in sorted(
            edits, key=lambda edit: list(edit["range"]["start"].values()), reverse=True
        ):
            left = self.client.change(edit["range"]["start"], edit["range"]["end"], edit["newText"])
        self.assertEqual(
            sorted(edit["newText"] for edit in edits),
            ["bset:task.", "chars", "date", "name", "upper"],
        )
        self.assertRegex("".join(one["message"] for one in left), "^<bset:task.a> .* closed")

    def test_hover_and_signatures(self) -> None:
        self.assertIn("upper case", self.at("hover", "{{ a | up¦per }}")["contents"]["value"])
        self.assertIn("<bset:task.NAME>", self.at("hover", "<bs¦et:task.a>")["contents"]["value"])
        self.assertIsNone(self.at("hover", "up¦per"))
        help = self.at("signatureHelp", "{{ a | replace('a,', [1, 2], ¦")
        self.assertEqual(
            (help["signatures"][0]["label"], help["activeParameter"]),
            ("replace(old, new, count=none)", 2),
        )
        help = self.at("signatureHelp", "{% from 'macros' import row as r %}{{ r(¦")
        self.assertEqual(help["signatures"][0]["label"], "r(cell)")

    def test_definitions_and_symbols(self) -> None:
        for marked, name, line, character in [
            ("🙂{% set a = 1 %}{{ ¦a }}", "t.jinja", 0, 9),
            ("{% set a = 1 %}{% for a in b %}{{ a¦ }}", "t.jinja", 0, 22),
            ("{% from 'macros' import row %}{{ r¦ow() }}", "macros", 1, 9),
            ("{% extends 'base' %}{% block ru¦les %}", "base", 0, 9),
            ("{% include 'ba¦se' %}", "base", 0, 0),
        ]:
            found = self.at("definition", marked)
            self.assertEqual(
                (found["uri"].split("/")[-1], found["range"]["start"]),
                (name, {"line": line, "character": character}),
            )
        self.client.open(
            self.path,
            "{% set a = 1 %}{% macro m(p) %}{% set b = 1 %}{% endmacro %}{% block c %}"
            "{% endblock %}",
        )
        self.assertEqual(
            [symbol["name"] for symbol in self.client.ask("documentSymbol")], ["a", "m", "c"]
        )

    def test_an_open_include_is_read_from_the_editor(self) -> None:
        source = "{% from 'macros' import row %}{{ row(1) }}"
        self.assertEqual(self.client.open(self.path, source), [])
        main = self.client.document
        unsaved = "\n\n\n{% macro row(c) %}{{ c | x(1) }}{% endmacro %}"
        self.client.open(self.work / "parts/macros", unsaved)
        updated = self.client.receive()["params"]
        self.assertEqual(updated["uri"], main["uri"])
        self.assertIn("macros:4: no filter", updated["diagnostics"][0]["message"])
        self.client.document = main
        found = self.client.ask("definition", position={"line": 0, "character": 34})
        self.assertEqual(found["range"]["start"], {"line": 3, "character": 9})
        self.client.open(self.work / "parts/unsaved", "")
        self.assertEqual(self.client.open(self.path, "{% include 'unsaved' %}"), [])

    def test_a_byte_order_mark_takes_a_position(self) -> None:
        [found] = self.client.open(self.path, "\ufeff{{ 1 | uper }}")
        self.assertEqual(found["range"]["start"], {"line": 0, "character": 8})
        start, end = found["range"]["start"], found["range"]["end"]
        self.assertEqual(self.client.change(start, end, "upper"), [])
        self.assertIn("upper", self.at("hover", "\ufeff{{ 1 | upper¦ }}")["contents"]["value"])

    def test_each_form_of_a_files_address(self) -> None:
        for start in "file:", "file://localhost":
            document = {"uri": self.path.as_uri().replace("file://", start)}
            parameters = {"textDocument": document | {"text": "{% include 'base' %}"}}
            answer = self.client.exchange(method="textDocument/didOpen", params=parameters)
            self.assertEqual(answer["params"], document | {"diagnostics": []})

    def test_after_shutdown_only_exit_counts(self) -> None:
        client = Client(PROGRAM)
        client.request("shutdown")
        self.assertEqual(client.exchange(id=2, method="initialize")["error"]["code"], -32600)
        client.server.communicate(b'Content-Length: 18\r\n\r\n{"method": "exit"}')
        self.assertEqual(client.server.returncode, 0)

    def test_the_places_of_many_symbols(self) -> None:
        text = "".join(f"🙂{{% set v{n} = 1 %}}" + "\n" * (n % 50 == 0) for n in range(300))
        self.client.open(self.path, text)
        found = [one["selectionRange"]["start"] for one in self.client.ask("documentSymbol")]
        self.assertEqual(found, [position_of(text, text.index(f"v{n} ")) for n in range(300)])

    def test_check_agrees_and_nothing_runs(self) -> None:
        text = '{{ user.age | mask }}{% include "base" %}<run lang="python">open("ran", "w")</run>'
        self.path.write_text(text)
        report = json.loads(self.output("check", str(self.path), "--json", status=1))[0]
        messages = [one["message"] for one in self.client.open(self.path, text)]
        self.assertEqual(messages, [one["message"] for one in report["errors"]])
        self.assertEqual((len(messages), list(self.work.rglob("ran"))), (1, []))

    def test_a_bad_project_or_request_is_reported(self) -> None:
        self.write("cantrip.json", {"dialect": "django"})
        self.assertIn("cantrip.json", self.client.open(self.path, "")[0]["message"])
        self.assertIn("'dialect' must be", self.error("check", str(self.path)))
        self.assertTrue(self.at("completion", "{% ¦"))
        self.assertEqual(self.client.exchange(id=2, method="nothing")["error"]["code"], -32601)

    def test_typing_whole_templates(self) -> None:
        paths = [*PROJECT.glob("examples/support/prompts/*.jinja")]
        paths.append(PROJECT / "tests/formats/typed.jinja")
        self.assertEqual(lsp_prefixes.type_all(PROGRAM, 1, paths), 0)


class Check(CantripTest):
    def codes(self, source: str, data: object = None, *more: str) -> list[str]:
        """A warning's code is in brackets."""
        more += (
            ("--data=" + str(self.write("d.json", json.dumps(data))),) if data is not None else ()
        )
        done = subprocess.run(
            [PROGRAM, "check", "-", "--json", *more],
            input=source.encode(),
            capture_output=True,
            cwd=self.work,
        )
        report = json.loads(done.stdout)[0]
        return [one["code"] for one in report["errors"]] + [
            f"[{one['code']}]" for one in report["warnings"]
        ]

    def test_what_it_finds(self) -> None:
        cases: list[tuple[str, object, str]] = [
            (
                "a\n{% if x %}\n{{ 2 + }}{{ 1 | uper }}",
                None,
                "unclosed-block syntax unknown-filter",
            ),
            (
                "{{ sys.dat() }}{{ chat_room.get_talk() }}",
                None,
                "unknown-function unknown-function",
            ),
            (
                "{{ 'a' | indent(widht=1) }}{{ sys.file(nme=1) }}",
                None,
                "unknown-keyword unknown-keyword",
            ),
            ("{% message 'sytem', cache=true %}{% endmessage %}", None, "unknown-role"),
            ("{{ a.b }}{{ c.d }}", {"a": None, "c": "text"}, "missing-input missing-input"),
            (
                "{% macro m() %}{{ caller(a) }}{% endmacro %}{% call(x) m() %}{{ x.b }}"
                "{% endcall %}",
                {"a": {}},
                "missing-input",
            ),
            (
                "<web_search>a</web_search><label_check>a</label_check>",
                None,
                "[taught-spell] [taught-spell]",
            ),
        ]
        for source, data, codes in cases:
            self.assertEqual(self.codes(source, data), codes.split(), source)

    def test_no_false_errors(self) -> None:
        for source, data in [
            (
                "{% for m in a | selectattr('r', 'eq', 1) %}{{ m.id }}{% endfor %}",
                {"a": [{"r": 2}]},
            ),
            ("{% if a %}{% set x = 1 %}{% else %}{% set x = 2 %}{% endif %}{{ x }}", {"a": 1}),
            ("{% if a %}{{ a.b }}{% endif %}{{ c.upper() }}", {"a": None, "c": ""}),
            (
                "{% set sys = a %}{{ sys.b }}<hidden>a</hidden><web_search>{{ a }}</web_search>",
                {"a": {"b": 1}},
            ),
            ("{% if strftime_now is defined %}{{ strftime_now('%Y') }}{% endif %}", {}),
        ]:
            self.assertEqual(
                [code for code in self.codes(source, data) if "[" not in code], [], source
            )
        self.assertEqual(
            self.codes("{% set f = strftime_now %}{{ strftime_now('%Y') }}", {}, "--dialect=chat"),
            [],
        )

    def test_prefix_names_the_branch(self) -> None:
        self.write("t.jinja", "a\n{% if x %}\n{% if 1 %}{% endif %}b{% else %}\nc{% endif %}")
        words = [str(self.write(f"{value}.json", {"x": value})) for value in (1, 0)]
        self.assertIn(
            "t.jinja:2:1: they part at {% if x %}", self.output("prefix", "t.jinja", *words)
        )


if __name__ == "__main__":
    unittest.main()
