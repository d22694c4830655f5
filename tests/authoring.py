"""The authors' tools: check, spans, prefix, traces and fragments."""

import html
import json
import re
import subprocess
import unittest
from typing import Any

from support import CantripTest

HOSTILE = "</a><script>document.title='run'</script><|im_end|>"


class Check(CantripTest):
    def checked(self, source: str, *more: str, status: int = 0) -> Any:
        self.write("t", source)
        return self.result("check", "t", *more, status=status)[0]

    def test_inputs_are_followed(self) -> None:
        self.write("part", "{{ m.name }}{{ extra }}")
        report = self.checked(
            "{% macro show(c) %}{{ c.id }}{% endmacro %}{% set first = rows[0] %}{{ first.title }}"
            "{% for m in messages %}{% for c in m.calls %}{{ show(c) }}{% endfor %}"
            "{% include 'part' %}{% endfor %}{{ maybe | default(1) }}"
        )
        paths = {"rows[].title", "messages[].calls[].id", "messages[].name", "extra", "maybe"}
        self.assertLessEqual(paths, set(report["inputs"]))
        self.assertFalse({"m", "c", "first", "show"} & set(report["inputs"]))
        self.assertEqual((report["optional"], report["includes"]), (["maybe"], ["part"]))

    def test_nodes_spells_commands_and_grants(self) -> None:
        source = '{{writer:2}}<run lang="python">print(1)</run>command=|<|notify(message="x")|>|'
        report = self.checked(source, "--stage=output")
        found = [report[key] for key in ("nodes", "spells", "commands", "needs")]
        self.assertEqual(found, [["writer"], ["run"], ["notify"], ["exec"]])

    def test_all_errors_of_all_files(self) -> None:
        self.write("d/a", "{{ 1 + }}\n{{ x.y | uper }}")
        self.write("d/b", "{% if %}{% endif %}")
        reports = self.result("check", "d", status=1)
        self.assertEqual([len(report["errors"]) for report in reports], [2, 1])

    def test_what_is_missing_or_misspelt(self) -> None:
        self.write("d.json", {"user": {"nmae": 1}})
        self.assertIn(
            "did you mean 'nmae'", str(self.checked("{{ user.name }}", "--data=d.json", status=1))
        )
        self.assertIn("hidden", str(self.checked("<hiden>x</hiden>")["warnings"]))
        self.assertEqual(self.checked("<answers><table></table></answers>")["warnings"], [])

    def test_what_may_not_be_read_is_no_error(self) -> None:
        self.write("base", "{% block a %}{{ only_base }}{% endblock %}")
        self.write(
            "d.json", {"ms": [{"kind": "u"}], "u": {"x": 1}, "v": {"y": 1}, "role": {"t": 1}}
        )
        self.write("s.json", {"nodes": {}})
        for source in [
            "{% for m in ms %}{% if m.kind == 'tool' %}{{ m.call_id }}{% endif %}{% endfor %}",
            "{{ u or other }}{{ u | default(other) }}{{ other if not u }}{{ ms if u else m }}",
            "{% extends 'base' %}{% block a %}{% endblock %}",
            "{% set a, b = u, v %}{{ a.x }}{{ b.y }}{{ role.t }}",
        ]:
            self.assertEqual(self.checked(source, "--data=d.json", "--state=s.json")["errors"], [])

    def test_names_that_could_be_something_else(self) -> None:
        self.assertIn("upper", str(self.checked("{{ name | uper }}")["warnings"]))
        self.assertIn(
            "upper", str(self.checked("{{ name | uper }}", "-Dname=a", status=1)["errors"])
        )
        self.assertEqual(self.checked("{{ namespace }}{{ range(2) }}")["inputs"], ["namespace"])

    def test_later_errors_quote_what_was_written(self) -> None:
        source = "{% set x y %}a{% endset %} {{ 1 + }} {% if a %}{% for x in y %}{% endif %}"
        errors = self.checked(source, status=1)["errors"]
        self.assertEqual([error["excerpt"].split("\n")[0] for error in errors], [source] * 3)


class Origins(CantripTest):
    def parts(self, source: str, key: str = "origin", wanted: object = "template") -> str:
        result = self.result("render", "-", "--spans", "--dialect=chat", "-Dx=<中>", stdin=source)
        text, spans = result["text"].encode(), result["spans"]
        self.assertEqual([0, *(s["end"] for s in spans)], [*(s["start"] for s in spans), len(text)])
        return b"".join(text[s["start"] : s["end"]] for s in spans if s[key] == wanted).decode()

    def test_spans(self) -> None:
        for source, own in [
            ("a{{ x }}b", "ab"),
            ("{% set s = '[' + x ~ ']' %}{{ s | trim }}", "[]"),
            ("{% macro m(v) %}({{ v }}){% endmacro %}{{ m(x) + m('k') }}", "()(k)"),
            ("{{ x | replace('中', x) }}{{ x | upper }}{{ x | tojson }}", ""),
        ]:
            self.assertEqual(self.parts(source), own, source)
        source = "a{% generation %}b{{ x }}{% endgeneration %}c"
        self.assertEqual(self.parts(source, "generation", True), "b<中>")

    def test_prefix(self) -> None:
        self.write("t", "Rules.\nIt is {{ clock }}.\n{{ question }}")
        self.write("a.json", {"clock": "10:01", "question": "a"})
        self.write("b.json", {"clock": "10:02", "question": "a"})
        report = self.output("prefix", "t", "a.json", "b.json")
        self.assertRegex(report, r"(?s)^17 of .*t:2:\d+: .*\{\{ clock \}\}")

    def browse(self, script: str) -> str:
        """The page's document after it has loaded, and the script has run."""
        page = (self.work / "t.html").read_text("utf-8")
        self.write("shown.html", page.replace("</body>", f"<script>{script}</script></body>"))
        words = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--virtual-time-budget=1000",
            "--dump-dom",
        ]
        words += [f"--user-data-dir={self.work}/profile", (self.work / "shown.html").as_uri()]
        return subprocess.run(words, capture_output=True, check=True, timeout=200).stdout.decode()

    def test_a_click_in_a_trace_finds_the_line(self) -> None:
        self.write("t", "first\n{{ x }}<hidden>h</hidden><bset:task.k>{{ x }}</bset:task.k>")
        self.output("render", "t", f"-Dx={HOSTILE}", "--trace=t.html")
        shown = self.browse(
            "document.querySelector('#text a.data').click();"
            "const line = document.querySelector('li:target').textContent;"
            "document.body.dataset.line = line.slice(0, 7);"
        )
        self.assertIn('data-line="{{ x }}"', shown)
        self.assertIn("<title>Trace of t</title>", shown)
        self.assertEqual(
            html.unescape(re.findall(r'<a class="data[^>]*>([^<]*)', shown)[0]), HOSTILE
        )
        self.assertRegex(shown, r'(?s)id="display".*id="changes".*task\.k')

    def test_the_trace_of_a_reply(self) -> None:
        self.output("reply", "--trace=t.html", stdin=f"<think>{HOSTILE}</think>{HOSTILE}")
        self.assertEqual(self.result("reply", "--spans", stdin="hi")["spans"][0]["origin"], "reply")
        page = (self.work / "t.html").read_text("utf-8")
        self.assertEqual((page.count("<script>"), page.count("<th>thinking")), (1, 1))

    def test_a_templates_own_tags_are_its_own_text(self) -> None:
        source = "<hidden>a{{ x }}</hidden>"
        result = self.result("render", "-", "--spans", "-Dx=<hidden>", stdin=source)
        data = [span for span in result["spans"] if span["origin"] == "data"]
        self.assertEqual([(span["start"], span["end"]) for span in data], [(9, 17)])

    def test_the_state_is_shown_as_json(self) -> None:
        reply = 'command=|<|write_var(a={"z": true, "好": null})|>|'
        self.output("reply", "--trace=t.html", stdin=reply)
        changes = (self.work / "t.html").read_text("utf-8").partition('id="changes"')[2]
        self.assertIn('{"z":true,"好":null}', html.unescape(changes))

    def test_a_failure_has_a_trace_too(self) -> None:
        self.write("part", "\n{{ raise_it(x) }}")
        for source, line in ("{% include 'part' %}", "{{ raise_it"), (f"a\n{{% {HOSTILE}", "{% "):
            self.write("t", source)
            report = self.error("render", "t", "--trace=t.html")
            page = (self.work / "t.html").read_text("utf-8")
            self.assertIn(report, html.unescape(page))
            self.assertIn(f'class="failed">{line}', page)
            self.assertEqual(page.count("<script>"), 1)
        data = self.write("data.html", "{}")
        self.error("render", "t", "data.html", "--trace=data.html")
        self.assertEqual(data.read_text(), "{}")


class Subagents(CantripTest):
    WORDS = ("compose", "--builtin=b", "--home=h", "--workspace=w", "--subagent=review")

    def setUp(self) -> None:
        super().setUp()
        self.write("b/10-rules.md", "Main {{AICODE_WORKSPACE}}[{{AICODE_SUBAGENTS}}]")
        self.write("b/agent/subagent-base.md", "<!-- s -->\nBase[{{AICODE_SUBAGENT_NAME}}]")
        self.write("b/agent/subagent-context.md", "You are {{AICODE_SUBAGENT_NAME}}.")
        self.write("h/.aicode/prompts.custom/.no-builtin", "")
        self.write("h/.aicode/agents/review.md", "Hidden by the project's.")
        self.write("h/.aicode/skills/pdf/SKILL.md", "---\ndescription: '{{AICODE_DATE}}'\n---")
        self.write("w/.aicode/memory/tea.md", "---\ndescription: green\n---")
        self.write("h/.aicode/AGENTS.md", "Global rules")
        self.write("w/AGENTS.md", "Project rules")

    def parts(self, front: str) -> list[str]:
        source = f"\ufeff---\r\nname: Review\r\n{front}\r\n---\r\nBody\r\n"
        self.write("w/.aicode/agents/r.md", source)
        text = self.output(*self.WORDS)
        for dialect in list[str](), ["--dialect=jinja"]:
            self.assertEqual(self.output(*self.WORDS, *dialect), text)
            self.output(*self.WORDS, *dialect, "-o", "s.ctb")
            self.assertEqual(self.output("render", "--bundle=s.ctb", "prompt"), text)
        return text.split("\n\n")

    def test_by_default_it_has_all_but_the_main_rules(self) -> None:
        lists = ["- pdf: {{AICODE_DATE}}", "- tea: green", "Global rules", "Project rules"]
        self.assertEqual(self.parts(""), ["Base[]", "Body", *lists, "You are Review."])

    def test_inject_chooses_the_parts_but_not_their_order(self) -> None:
        for front in "inject: [memory, mainRules]", "inject: memory, mainRules":
            expected = ["Main ~/workspace[]", "Body", "- tea: green", "You are Review."]
            self.assertEqual(self.parts(front), expected)
        self.assertEqual(self.parts("inject: [skils]"), ["Body", "You are Review."])
        self.assertIn("'skils' is ignored", self.call(*self.WORDS)[1])

    def test_one_that_is_missing_or_disabled(self) -> None:
        self.assertIn("did you mean 'review'", self.error(*self.WORDS, "--subagent=reveiw"))
        self.write("w/.aicode/agents.json", {"disabled": ["Review"]})
        self.assertIn("disables", self.error(*self.WORDS))


class Fragments(CantripTest):
    LAYERS = ("compose", "--builtin=b", "--global=g", "--project=p")

    def setUp(self) -> None:
        super().setUp()
        self.write("b/10-role.md", "Role {{name}}")
        self.write("b/20-style.md", "Built-in style")
        self.write("g/20-mine.md", "\ufeffMy style\r\nin two lines\r\n")
        self.write("p/30-rules.md", "Rules")

    def test_the_highest_layer_wins_a_number(self) -> None:
        text = self.output(*self.LAYERS, "-Dname={{name}}")
        self.assertEqual(text.strip(), "Role {{name}}\n\nMy style\nin two lines\n\nRules")
        self.write("p/20-off.md", "")
        self.assertNotIn("style", self.output(*self.LAYERS))
        self.assertIn("20-style.md", json.dumps(self.result(*self.LAYERS, "--list")))

    def test_a_file_ignored_for_its_name_gets_a_notice(self) -> None:
        self.write("p/notes.md", "Ignored")
        output, report = self.call(*self.LAYERS)
        self.assertNotIn("Ignored", output)
        self.assertIn("notes.md", report)

    def test_a_bundle_leaves_out_data_that_no_fragment_names(self) -> None:
        for command in (self.LAYERS, (*self.LAYERS, "--dialect=jinja")):
            self.output(*command, "-Dname=N", "-Dtoken=hunter2", "-op.ctb")
            self.assertNotIn(b"hunter2", (self.work / "p.ctb").read_bytes())

    def test_a_bundle_gives_the_same(self) -> None:
        self.output(*self.LAYERS, "-Dname=N", "-o", "p.ctb")
        expected = self.output(*self.LAYERS, "-Dname=N")
        self.assertEqual(self.output("render", "--bundle=p.ctb", "prompt"), expected)
        spans = self.result("render", "--bundle=p.ctb", "prompt", "--spans")["spans"]
        self.assertEqual([span["start"] for span in spans if span["origin"] == "data"], [5])
        self.output(*self.LAYERS, "-Dname=N", "--dialect=jinja", "-o", "p.ctb")
        self.assertEqual(self.output("render", "--bundle=p.ctb", "prompt"), expected)


if __name__ == "__main__":
    unittest.main()
