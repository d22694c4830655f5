"""Functions as tools: their schemas, their arguments and their results."""

import dataclasses
import datetime
import functools
import json
import subprocess
import sys
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypedDict

import pydantic
from cantrip import Conversation, Environment, Template
from pydantic import Field


class Card(pydantic.BaseModel):  # type: ignore[misc]
    number: Annotated[str, pydantic.PlainSerializer(lambda text: text[-4:], when_used="json")]


class CardWithPin(Card):
    pin: str


class Filter(TypedDict, total=False):
    word: str
    others: list["Filter"]


@dataclasses.dataclass
class Query:
    where: Filter
    since: datetime.date | None = None


class Hints(unittest.TestCase):
    def call(self, function: Callable[..., Any], strict: bool = False, **arguments: Any) -> Any:
        """The result, or else the error's message. It also sets `declared` and `properties`."""
        environment = Environment()
        environment.tool(name="f", strict=strict)(function)
        prompt = Conversation(environment, language="en").render(Template("Go."), tools=True)
        self.declared = prompt.request("openai")["tools"][0]["function"]
        self.properties = self.declared["parameters"]["properties"]
        calls = [{"id": "a", "function": {"name": "f", "arguments": json.dumps(arguments)}}]
        answer = {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": calls}}]}
        (event,) = prompt.reply(answer).events
        return event["result"] if "result" in event else event["message"]

    def test_bounds_patterns_and_defaults_of_fields(self) -> None:
        def pay(
            code: Annotated[str, Field(pattern="^[A-Z]+$")], amount: int = Field(5, le=100)
        ) -> int:
            return amount

        self.assertEqual(self.call(pay, code="A"), 5)
        self.assertEqual(
            self.properties["amount"], {"type": "integer", "default": 5, "maximum": 100}
        )
        self.assertIn("at most 100", self.call(pay, code="A", amount=5000))
        self.assertIn("'code' is wrong: String should match", self.call(pay, code="a"))

    def test_an_alias_and_names_that_pydantic_has_for_itself(self) -> None:
        def move(source: Annotated[Path, Field(alias="from")], model_config: int, _x: int) -> str:
            return f"{source.name} {model_config} {_x}"

        arguments: dict[str, Any] = {"from": "a/b", "model_config": 1, "_x": "2"}
        self.assertEqual(self.call(move, **arguments), "b 1 2")

    def test_nested_types_stand_in_place_unless_they_hold_themselves(self) -> None:
        def find(query: Annotated[Query, "What to find."]) -> str:
            return repr(query)

        query = {"where": {"others": [{"word": "a"}]}, "since": "2026-01-02"}
        self.assertIn("'a'}]}, since=datetime.date(2026, 1, 2)", self.call(find, query=query))
        self.assertEqual(self.properties["query"]["description"], "What to find.")

        def charge(card: Card) -> None:
            pass

        self.call(charge)
        self.assertEqual(self.properties["card"]["properties"], {"number": {"type": "string"}})
        self.assertNotIn("$defs", self.declared["parameters"])

    def test_serializers_and_the_hint_decide_what_a_result_shows(self) -> None:
        def hinted() -> list[Card]:
            return [CardWithPin(number="12345678", pin="9")]

        self.assertEqual(self.call(hinted), [{"number": "5678"}])
        self.assertEqual(
            self.call(lambda: {"a": Card(number="12345678")}), {"a": {"number": "5678"}}
        )

    def test_no_result_is_refused_but_bytes_that_are_no_text(self) -> None:
        class Odd:
            def __str__(self) -> str:
                return "odd"

        def odd() -> Odd:
            return Odd()

        def mistaken() -> int:
            return Odd()  # type: ignore[return-value]

        self.assertEqual((self.call(odd), self.call(mistaken)), ("odd", "odd"))
        self.assertEqual(self.call(lambda: {"a": b"ok", "b": range(2)}), {"a": "ok", "b": [0, 1]})
        self.assertIn("bytes must be a PNG", self.call(lambda: {"a": b"\xff"}))

    def test_what_a_partial_has_bound_is_out_of_the_models_reach(self) -> None:
        def search(word: str, key: str) -> str:
            """Searches."""
            return key

        bound = functools.partial(search, key="secret")
        self.assertEqual(self.call(bound, word="a"), "secret")
        self.assertNotIn("secret", json.dumps(self.declared))
        self.assertEqual(self.declared["description"], "Searches.")
        self.assertIn("'key'", self.call(bound, word="a", key="other"))

    def test_a_strict_tool_requires_all_members_and_no_others(self) -> None:
        def charge(card: Card, note: str | None = None) -> None:
            pass

        self.call(charge, strict=True)
        self.assertIs(self.declared["strict"], True)
        self.assertEqual(self.declared["parameters"]["required"], ["card", "note"])
        self.assertIs(self.properties["card"]["additionalProperties"], False)
        self.assertNotIn("default", self.properties["note"])

    def test_a_hint_that_json_cannot_stand_for(self) -> None:
        def run(process: subprocess.CompletedProcess[str]) -> None:
            pass

        self.assertRaisesRegex(
            TypeError, "run cannot be a tool.*Completed", Environment().tool, run
        )

    def test_without_pydantic_commands_work_and_tools_say_what_to_install(self) -> None:
        program = """if True:
            import sys; sys.modules["pydantic"] = None
            import cantrip
            environment = cantrip.Environment()
            environment.commands["f"] = lambda: {1}
            print(cantrip.Conversation(environment).call("f", {}).text)
            environment.tool(lambda: 1)"""
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        self.assertEqual(done.stdout, "[1]\n")
        self.assertIn("pip install 'cantrip[tools]'", done.stderr)
