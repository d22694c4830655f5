"""`cantrip test`."""

import json
import shutil
import unittest
from typing import Any

from support import PROJECT, CantripTest

TEMPLATE = """\
{% message "system" %}You help {{ name }}.
{% if vip or admin %}
Be generous.
{% else %}
Be brief.
{% endif %}{% include "rules" %}{% endmessage %}
{% messages sys.transcript() %}"""
RULES = "{% for rule in rules | default([]) %}\n- {{ rule }}\n{% endfor %}"
VIP = {"data": {"name": "Ada", "vip": True}, "input": "Hi"}
TOOL = {"name": "look", "parameters": {"type": "object", "properties": {"id": {"type": "string"}}}}


class SnapshotTest(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("p/t.jinja", TEMPLATE)
        self.write("p/rules", RULES)
        self.write("p/t.tests.json", {"vip": VIP})

    def snapshot(self, source: str, **case: Any) -> str:
        self.write("p/t.jinja", source)
        self.write("p/t.tests.json", {"one": case})
        self.output("test", "p", "--update")
        self.output("test", "p")
        return (self.work / "p/t.snapshots/one.txt").read_text("utf-8")


class Comparing(SnapshotTest):
    def test_missing_then_written_then_changed(self) -> None:
        self.assertIn("no snapshot", self.output("test", "p", status=1))
        self.assertFalse((self.work / "p/t.snapshots").exists())
        self.output("test", "p", "--update")
        self.assertEqual(
            (self.work / "p/t.snapshots/vip.txt").read_text(),
            "== system\nYou help Ada.\n\nBe generous.\n\n== user\nHi\n== end\n",
        )
        self.assertRegex(self.output("test", "p/t.jinja"), "^1 passed, 0 failed\n")
        self.write("p/t.jinja", TEMPLATE.replace("system", "developer").replace("generous", "kind"))
        report = self.output("test", "p", status=1)
        self.assertRegex(report, r"(?s)-== system\n\+== developer\n.*-Be generous.\n\+Be kind.\n")
        self.assertIn("Be kind.", self.output("test", "p", status=1, env={"PATH": ""}))

    def test_a_snapshot_as_git_on_windows_leaves_it(self) -> None:
        self.output("test", "p", "--update")
        path = self.work / "p/t.snapshots/vip.txt"
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").strip())
        self.output("test", "p")

    def test_different_prompts_have_different_snapshots(self) -> None:
        texts = ["a", "a\n", "a\r\n", "a\n== user\nb", "a\n\\== user\nb", "a "]
        found = {self.snapshot("{{ text }}", data={"text": text}) for text in texts}
        found.add(self.snapshot('a{% message "user" %}b{% endmessage %}'))
        found.add(self.snapshot('a{% message "user", cache=true %}b{% endmessage %}'))
        self.assertEqual(len(found), len(texts) + 2)

    def test_a_bundle_is_tested_in_place_of_the_sources(self) -> None:
        self.output("test", "p", "--update")
        self.output("compile", "p", "-o", "p.ctb")
        self.write("p/rules", "New rules")
        self.assertIn("t.jinja:4-5", self.output("test", "p", "--bundle=p.ctb"))
        self.assertIn("+New rules", self.output("test", "p", status=1))
        self.write("p/cantrip.json", {"strict": True})
        self.assertIn("strict off", self.error("test", "p", "--bundle=p.ctb"))

    def test_any_name_stays_in_its_folder(self) -> None:
        self.write("p/t.tests.json", {name: VIP for name in ["../up", "退款 1", ".", "", "%2E"]})
        self.write("p/t.snapshots/old.txt", "kept")
        self.assertIn("old.txt", self.output("test", "p", "--update"))
        self.assertEqual(len(list(self.work.rglob("*.txt"))), 6)
        self.assertEqual(len(list(self.work.glob("p/t.snapshots/[!.]*.txt"))), 6)

    def test_the_demo(self) -> None:
        shutil.copytree(PROJECT / "examples/support", self.work / "demo")
        self.assertRegex(self.output("test", "demo/prompts"), r"^\d+ passed, 0 failed\n$")


class Cases(SnapshotTest):
    def test_the_clock_and_chance_are_fixed(self) -> None:
        source = "{{ sys.date() }} {{ range(99999) | random }} {{ lipsum(1) }}"
        self.assertIn("2026-01-02", self.snapshot(source))
        self.output("test", "p", env={"TZ": "America/Los_Angeles"})

    def test_a_request_is_an_outline(self) -> None:
        text = self.snapshot(TEMPLATE, **VIP, tools=[TOOL], request="anthropic")
        self.assertIn("| Be generous.\n", text)
        self.assertIn('name: "look"', text)

    def test_a_reply_runs_with_the_prompts_tools_and_no_grants(self) -> None:
        reply = '<think>Hm.</think>Done.<run lang="python">print(1)</run>'
        text = self.snapshot(TEMPLATE, **VIP, reply=reply)
        self.assertRegex(text, r'(?s)== reply\nDone.*type: "thinking".*needs the grant')
        call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
        answer = {"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}
        self.assertIn('type: "command"', self.snapshot(TEMPLATE, **VIP, tools=[TOOL], reply=answer))
        self.assertIn("no tools were offered", self.snapshot(TEMPLATE, **VIP, reply=answer))

    def test_a_budget_drops_and_notices_show(self) -> None:
        source = "{{ nmae }}Kept.{% optional %}" + "long " * 200 + "{% endoptional %}"
        text = self.snapshot(source, budget=50)
        self.assertNotIn("long", text)
        self.assertIn("nmae", text)

    def test_a_file_of_cases_stands_for_its_template(self) -> None:
        self.write("q/a.b.jinja", "Hi")
        self.write("q/a.b.json", {})
        self.write("q/a.jinja", "{{")
        self.write("q/a.b.tests.yaml", "one: {}")
        self.assertIn("1 passed", self.output("test", "q/a.b.tests.yaml", "--update"))
        self.assertIn("1 passed", self.output("test", "q/a.b.tests.yaml", "q/a.b.jinja"))

    def test_expectations_hold_even_for_an_update(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({"contains": ["Ada", "Lin"]}, 'lacks "Lin"'),
            ({"lacks": "generous"}, 'contains "generous"'),
            ({"max_tokens": 3}, "max_tokens is 3"),
        ]
        for fields, complaint in cases:
            self.write("p/t.tests.json", {"vip": VIP | fields})
            self.assertIn(complaint, self.output("test", "p", "--update", status=1))
        self.assertFalse((self.work / "p/t.snapshots").exists())
        self.snapshot(TEMPLATE, **VIP, contains="Ada", lacks=["Lin"], max_tokens=100)

    def test_a_failing_case_does_not_stop_the_others(self) -> None:
        self.write("p/t.jinja", "{{ 1 // n }}")
        (self.work / "p/t.tests.json").unlink()
        self.write("p/t.tests.yaml", "zero: {data: {n: 0}}\none:\n  data: {n: 1}\n")
        self.write("p/t.json", {"n": 2})
        output, report = self.call("test", "p", "--update", status=1)
        self.assertIn("1 passed, 1 failed, 1 written", output)
        self.assertIn("p/t.jinja:1:6: error", report)

    def test_what_would_test_nothing_is_an_error(self) -> None:
        for cases, complaint in [
            ({"a": {"contain": "x"}}, "did you mean 'contains'"),
            ({"a": {"budget": "x"}}, "'budget' must be"),
            ([], "expected a mapping"),
            ({}, "expected a mapping"),
        ]:
            self.write("p/t.tests.json", json.dumps(cases))
            self.assertRegex(self.error("test", "p"), f"t.tests.json: .*{complaint}")
        self.assertIn("NAME.tests.json", self.error("test", "p/rules"))
        (self.work / "p/t.jinja").rename(self.work / "p/renamed.jinja")
        self.assertIn("were not run", self.error("test", "p"))

    def test_declared_filters_have_stand_ins(self) -> None:
        self.write("p/cantrip.json", {"declare": "host.json"})
        self.write("p/host.json", '[{"kind": "filter", "name": "mask"}]')
        self.assertIn("\n555\n", self.snapshot("{{ phone | mask(2) }}", data={"phone": "555"}))


class Branches(SnapshotTest):
    def untaken(self) -> list[str]:
        return self.output("test", "p", "--update").partition("no case took:")[2].split()

    def test_each_case_adds_to_what_was_taken(self) -> None:
        self.assertEqual(self.untaken(), ["p/t.jinja:4-5", "p/rules:1-2"])
        self.write("p/t.tests.json", {"vip": VIP, "plain": {"input": "Hi"}})
        self.assertEqual(self.untaken(), ["p/rules:1-2"])
        self.write("p/sub/other", '{% include "rules" %}')
        self.write("p/sub/other.tests.json", {"a": {"data": {"rules": ["x"]}}})
        self.assertEqual(self.untaken(), [])

    def test_kinds_of_branch(self) -> None:
        lines = [
            "{% set a = 1 %}{% if not a %}{% set b = 2 %}{% endif %}",
            "{{ 'x' if a else 'y' }}",
            "{% for i in [1] %}{{ i }}{% else %}none{% endfor %}",
            "{% macro unused() %}m{% endmacro %}",
            "{% if a %}taken{% endif %}{{ writer | critic }}{% if a or b %}too{% endif %}",
        ]
        self.write("p/t.jinja", "\n".join(lines))
        self.assertEqual(sorted(self.untaken()), [f"p/t.jinja:{line}" for line in (1, 2, 3, 4)])


if __name__ == "__main__":
    unittest.main()
