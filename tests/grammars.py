"""`cantrip grammar`, by the cases in grammars.yaml. Real engines are tried in tests/peers."""

import json
import unittest
from typing import Any

import gbnf
import yaml
from support import PROJECT, CantripTest

CASES = yaml.safe_load((PROJECT / "tests/grammars.yaml").read_text("utf-8"))
QUESTION = [{"role": "user", "content": "Go on."}]


class Grammars(CantripTest):
    def words_of(self, case: dict[str, Any]) -> list[str]:
        """The operands and options for a case, whose files this writes."""
        tools = [
            {"type": "function", "function": {"name": name, "parameters": parameters}}
            for name, parameters in case.get("tools", {}).items()
        ]
        options: list[str] = case.get("options", [])
        if "format" not in case:
            self.write("tools.json", json.dumps(tools))
            return ["--tools=tools.json", *options]
        template = (PROJECT / f"tests/formats/{case['format']}.jinja").read_text("utf-8")
        added = [{"content": text, "id": id} for text, id in case.get("tokens", {}).items()]
        self.write("tokenizer_config.json", {"chat_template": template, "added_tokens": added})
        self.write("talk.json", {"messages": QUESTION, "tools": tools, **case.get("request", {})})
        return ["tokenizer_config.json", "talk.json", *options]

    def check(self, case: dict[str, Any]) -> None:
        words = self.words_of(case)
        if "error" in case:
            self.assertIn(case["error"], self.error("grammar", *words, "--syntax=gbnf"))
            return
        grammar, report = self.call("grammar", *words, "--syntax=gbnf")
        self.assertEqual(
            report.splitlines(), [f"cantrip: notice: {one}" for one in case.get("notices", [])]
        )
        self.assertEqual([text for text in case["allows"] if not gbnf.allows(grammar, text)], [])
        self.assertEqual([text for text in case["refuses"] if gbnf.allows(grammar, text)], [])
        lark = self.output("grammar", *words, "--syntax=lark")
        self.assertIn(case.get("lark", "\nstart: "), lark)
        if "format" in case and "tokens" not in case:
            for text in case["allows"]:
                self.output("parse", *words, stdin=text)

    def test_the_cases(self) -> None:
        for case in CASES:
            with self.subTest(case["name"]):
                self.check(case)

    def test_wrong_usage(self) -> None:
        self.write("tools.json", "[]")
        self.assertIn("--syntax lark", self.error("grammar", "--tools=tools.json", status=2))
        self.assertIn("MODEL CONVERSATION", self.error("grammar", "a", "--syntax=lark", status=2))
        self.assertIn(
            "'ebnf'", self.error("grammar", "--tools=tools.json", "--syntax=ebnf", status=2)
        )


if __name__ == "__main__":
    unittest.main()
