"""The check of arguments, by the cases in schemas.yaml, and the text that teaches a tool."""

import json
import unittest
from typing import Any

import yaml
from support import PROJECT, CantripTest

CASES = yaml.safe_load((PROJECT / "tests/schemas.yaml").read_text())


def parameters_of(case: dict[str, Any]) -> Any:
    return case.get("parameters") or {"properties": {"v": case["schema"]}}


class Schemas(CantripTest):
    def offer(self, parameters: Any) -> None:
        self.write("tools.json", json.dumps([{"name": "f", "parameters": parameters}]))

    def event_of(self, arguments: Any, status: int) -> Any:
        call = {"id": "a", "function": {"name": "f", "arguments": json.dumps(arguments)}}
        answer = {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [call]}}]}
        words = "reply", "--format=openai", "--tools=tools.json"
        return self.result(*words, stdin=json.dumps(answer), status=status)["events"][0]

    def test_the_cases(self) -> None:
        for case in CASES:

            def arguments(value: Any) -> Any:
                return value if "parameters" in case else {"v": value}

            self.offer(parameters_of(case))
            unchanged = [(value, value) for value in case.get("accepts", [])]
            for given, wanted in unchanged + case.get("mends", []):
                with self.subTest(case["name"], value=given):
                    event = self.event_of(arguments(given), 0)
                    self.assertEqual(json.dumps(event["args"]), json.dumps(arguments(wanted)))
            for given, words in case.get("refuses", []):
                with self.subTest(case["name"], value=given):
                    self.assertIn(words, self.event_of(arguments(given), 3)["message"])

    def test_a_long_list_of_unique_items(self) -> None:
        self.offer({"properties": {"v": {"uniqueItems": True}}})
        event = self.event_of({"v": [[number] for number in range(50_000)]}, 0)
        self.assertEqual(event["type"], "command")

    def test_a_command_in_text_is_checked(self) -> None:
        self.offer({"properties": {"n": {"type": "integer", "maximum": 3}}})
        words = "reply", "--syntax=commands", "--tools=tools.json"
        result = self.result(*words, stdin="command=|<|f(n=4)|>|", status=3)
        self.assertIn("at most 3", result["events"][0]["message"])

    def taught(self, tools: Any) -> str:
        self.write("teach.jinja", "{{ sys.tools_prompt(tools) }}")
        self.write("data.json", {"tools": tools})
        return self.output("render", "teach.jinja", "data.json", "--language=en")

    def test_the_example_of_a_tool_passes_its_check(self) -> None:
        tree = {
            "properties": {
                "size": {"type": "integer", "exclusiveMinimum": 10, "multipleOf": 4},
                "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
                "code": {"type": "string", "minLength": 6, "maxLength": 6},
                "colour": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/Colour"}]},
                "point": {"type": "array", "items": [{"type": "boolean"}, {"const": 7}]},
                "parent": {"anyOf": [{"$ref": "#/$defs/Tree"}, {"type": "null"}]},
                "children": {"type": "array", "items": {"$ref": "#/$defs/Tree"}},
            },
            "required": ["size", "parent"],
        }
        colour = {"enum": ["plum", "teal"], "description": "Of the leaves."}
        parameters = {"$ref": "#/$defs/Tree", "$defs": {"Tree": tree, "Colour": colour}}
        text = self.taught([{"name": "f", "parameters": parameters}])
        self.assertIn("- size (required, integer, > 10)\n", text)
        self.assertIn('- colour (optional, string, one of ["plum","teal"]): Of the leaves.', text)
        self.offer(parameters)
        result = self.result("reply", "--syntax=commands", "--tools=tools.json", stdin=text)
        self.assertEqual(list(result["events"][0]["args"]), list(tree["properties"]))

    def test_a_tool_is_taught_by_its_name(self) -> None:
        for tools in ("send_message", ["send_message"]):
            self.assertIn("command=|<|send_message(receiver=", self.taught(tools))


if __name__ == "__main__":
    unittest.main()
