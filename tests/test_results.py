"""`cantrip result`, and the way from a prompt to a reply and back."""

import json
import unittest
from typing import Any

from support import CantripTest

STORE = ["--db=store.db", "--conversation=c", "--node=a"]


class Results(CantripTest):
    def reply(self, text: str) -> list[Any]:
        events = self.result("reply", *STORE, stdin=text)["events"]
        return [[event["name"], event["args"]] for event in events if event["type"] == "command"]

    def render(self, template: str, *words: str) -> str:
        return self.output("render", "-", *STORE, *words, stdin=template)

    def calls(self) -> list[Any]:
        state = json.loads(self.output("state", "export", *STORE[:2]))
        return [call for step in state["nodes"]["a"]["steps"] for call in step["calls"]]

    def test_results_go_to_the_earliest_unanswered_call(self) -> None:
        self.reply("|<|find(n=1)|>||<|other()|>||<|find(n=2)|>|")
        self.reply("|<|find(n=3)|>|")
        self.output("result", "find", "null", *STORE)
        self.output("result", "find", "--error=no route", *STORE)
        self.output("result", "find", *STORE, stdin='{"hit": "{{ 7*7 }}"}')
        expected = [
            {"name": "find", "args": {"n": 1}, "result": None, "answered": True},
            {"name": "other", "args": {}},
            {"name": "find", "args": {"n": 2}, "error": "no route"},
            {"name": "find", "args": {"n": 3}, "result": {"hit": "{{ 7*7 }}"}},
        ]
        self.assertEqual(self.calls(), expected)
        self.assertEqual(self.render("{{ role.a.find.hit }}"), "{{ 7*7 }}")
        prompt = self.render("{{ sys.react_prompt() }}")
        self.assertIn("【工具执行结果】：null\n\n执行失败：no route\n", prompt)
        self.assertIn('【工具执行结果】：{"hit":"{{ 7*7 }}"}\n', prompt)
        self.assertIn("no unanswered call of 'find'", self.error("result", "find", "1", *STORE))

    def test_bad_results_change_nothing(self) -> None:
        self.reply("|<|notify(message=hi)|>||<|search()|>|")
        before = self.calls()
        self.assertIn("no unanswered call", self.error("result", "notify", "1", *STORE))
        self.assertIn("did you mean 'search'", self.error("result", "serach", "1", *STORE))
        self.assertIn("invalid JSON", self.error("result", "search", "{", *STORE))
        self.error("result", "search", "1", "--error=x", *STORE, status=2)
        self.assertEqual(self.calls(), before)

    def test_every_example_parses_back(self) -> None:
        odd = 'it\'s "x")|>| \\n\n|<|'
        properties = {
            "城市": {"type": "string", "description": odd},
            'a "b"': {"anyOf": [{"type": "null"}, {"type": "boolean"}]},
            "rows": {"type": "array", "items": {"properties": {"n": {"type": "number"}}}},
        }
        tools = [{"name": "查-1", "parameters": {"properties": properties}}]
        self.write("data.json", {"tools": tools, "odd": odd})
        template = (
            "{{ sys.tools_prompt(tools) }}{{ sys.write_var_prompt({'v': odd}) }}"
            "{{ sys.assignment_prompt(['b']) }}{{ sys.react_prompt([], 5) }}"
            "{{ sys.react_prompt([], 1) }}"
        )
        calls = self.reply(self.render(template, "data.json"))
        self.assertEqual(calls[0], ["查-1", {"城市": odd, 'a "b"': True, "rows": [{"n": 1}]}])
        self.assertEqual(calls[1], ["write_var", {"v": odd}])
        self.assertEqual([name for name, _ in calls[2:]], ["assignment"])


if __name__ == "__main__":
    unittest.main()
