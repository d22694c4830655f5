"""Native tools, transcripts, and what must hold under load."""

import asyncio
import dataclasses
import datetime
import enum
import json
import os
import signal
import sqlite3
import tempfile
import threading
import unittest
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import cantrip
from cantrip import Conversation, Environment, Store, Template

PROMPT = '{% message "system", cache=true %}S{% endmessage %}{% messages sys.transcript() %}'


def answer(*calls: tuple[str, dict[str, Any]]) -> dict[str, Any]:
    listed = [
        {"id": f"c{at}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for at, (name, arguments) in enumerate(calls)
    ]
    return {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": listed}}]}


class Unit(enum.Enum):
    METRE = "m"
    FOOT = "ft"


@dataclasses.dataclass
class Receipt:
    total: Decimal
    day: datetime.date


class Tools(unittest.TestCase):
    def setUp(self) -> None:
        self.environment = Environment()
        self.conversation = Conversation(self.environment, language="en")
        self.template = self.environment.from_string(PROMPT)

    def request(self, format: str = "openai", input: str | None = None) -> dict[str, Any]:
        return self.conversation.render(self.template, input=input, tools=True).request(format)

    def results(self) -> list[str]:
        return [one["content"] for one in self.request()["messages"] if one["role"] == "tool"]

    def test_a_schema_from_hints_and_a_docstring(self) -> None:
        @self.environment.tool
        def measure(unit: Unit, sides: Sequence[int], way: Literal["a", "b"] = "a") -> str:
            """Measures.

            Args:
                unit: Of length.

            Returns:
                unit: This is no argument.
            """
            return f"{unit.name} {sum(sides)}"

        function = self.request(input="Go")["tools"][0]["function"]
        properties = function["parameters"]["properties"]
        self.assertEqual(function["parameters"]["required"], ["unit", "sides"])
        self.assertEqual(properties["unit"]["description"], "Of length.")
        self.assertEqual(
            [properties[key]["enum"] for key in ("unit", "way")], [["m", "ft"], ["a", "b"]]
        )
        self.assertEqual(properties["sides"]["items"], {"type": "integer"})
        wrong: list[tuple[str, dict[str, Any]]] = [
            ("measure", {"unit": "yd", "sides": []}),
            ("mesure", {}),
        ]
        self.conversation.reply(answer(("measure", {"unit": "ft", "sides": ["1", 2]}), *wrong))
        good, bad, unknown = self.results()
        self.assertEqual(good, "FOOT 3")
        self.assertIn("must be one of", bad)
        self.assertIn("did you mean 'measure'", unknown)

    def test_async_tools_run_together_and_keep_their_order(self) -> None:
        async def converse() -> None:
            second_is_done = asyncio.Event()

            @self.environment.tool
            async def pay(amount: int) -> Receipt:
                (
                    await asyncio.wait_for(second_is_done.wait(), 20)
                    if amount == 1
                    else second_is_done.set()
                )
                return Receipt(Decimal(amount), datetime.date(2026, 1, amount))

            await self.conversation.arender(self.template, input="Pay", tools=True)
            await self.conversation.areply(answer(("pay", {"amount": 1}), ("pay", {"amount": 2})))

        asyncio.run(converse())
        self.assertEqual(
            [json.loads(one)["day"] for one in self.results()], ["2026-01-01", "2026-01-02"]
        )

    def test_one_round_in_three_formats(self) -> None:
        self.conversation.render(self.template, input="Go", tools=[{"name": "f"}])
        self.conversation.reply(answer(("f", {}), ("f", {})))
        self.conversation.hand_back(id="c1", result="late")
        unanswered, late = self.results()
        self.assertEqual((late, unanswered.isascii()), ("late", True))
        items = [item.get("type") for item in self.request("responses")["input"]]
        self.assertEqual(items[-4:], ["function_call"] * 2 + ["function_call_output"] * 2)
        request = self.request("anthropic")
        self.assertIn("cache_control", request["system"][0])
        self.assertEqual(
            [part["tool_use_id"] for part in request["messages"][2]["content"]], ["c0", "c1"]
        )


class Defaults(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "store.db"
        self.conversation = Conversation(store=Store(self.path), id="c")

    def outputs(self) -> list[str]:
        return sorted(self.conversation.export()["nodes"]["main"]["outputs"])

    def test_a_store_that_is_open_across_a_fork(self) -> None:
        self.conversation.reply("before")
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            self.conversation.reply("child 1")
            os.read(reader, 1)
            Conversation(store=Store(self.path), id="c").reply("child 2")
            os._exit(0)
        self.conversation = Conversation(store=Store(self.path), id="c")
        self.conversation.reply("parent")
        os.write(writer, b"!")
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertEqual(self.outputs(), ["before", "child 1", "child 2", "parent"])

    def test_overlapping_replies_are_all_kept_and_the_log_stays_small(self) -> None:
        for self.conversation in (Conversation(), self.conversation):
            older = self.conversation.begin()
            for number in range(600):
                newer = self.conversation.begin()
                older.feed(f"{number} " + "word " * 400)
                older.end()
                older = newer
            self.assertEqual(len(self.outputs()), 600)
        self.assertLess(os.path.getsize(f"{self.path}-wal"), 8 << 20)

    def test_a_prompt_and_its_reply_may_share_a_run_id(self) -> None:
        self.conversation.render(Template("secret"), run_id="1")
        for text in ("first", "retry"):
            self.assertEqual(self.conversation.reply(text, run_id="1").display, "first")

    def test_views_survive_storing_and_exporting(self) -> None:
        self.conversation.reply("a<hidden>b</hidden>")
        copy = Conversation(state=self.conversation.export())
        for conversation in (self.conversation, copy):
            result = conversation.render(Template("{{main:all}}"))
            self.assertEqual((result.text, result.display), ("a<hidden>b</hidden>", "a"))

    def test_an_interrupt_while_waiting_for_the_lock_commits_nothing(self) -> None:
        self.conversation.reply("first")
        holder = sqlite3.connect(self.path)
        holder.execute("BEGIN IMMEDIATE")
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous)
        self.assertRaises(KeyboardInterrupt, self.conversation.reply, "second")
        holder.close()
        self.assertEqual(self.outputs(), ["first"])

    def test_listing_deleting_and_backing_up(self) -> None:
        store, other = Store(self.path), self.path.with_name("other.db")
        self.conversation.reply("a")
        Conversation(store=Store(other), id="d").reply("b")
        self.assertRaises(cantrip.TemplateError, store.backup, other)
        self.assertEqual(
            (store.conversations(), store.delete("c"), store.conversations()), (["c"], True, [])
        )

    def test_a_trace_and_a_prefix_change_nothing(self) -> None:
        template = Template("<bset:task.a>1</bset:task.a>Hi {{ name }}")
        self.assertIn("&lt;b&gt;", self.conversation.trace(template, {"name": "<b>"}))
        parting = self.conversation.prefix(template, {"name": "a"}, {"name": "b"})["parting"]
        self.assertEqual((parting["expression"], self.conversation.export()), ("{{ name }}", {}))

    def test_values_print_as_python_prints_them(self) -> None:
        class Secret(str):
            def __str__(self) -> str:
                return "***"

        source = "{{ s }} {{ d | int }} {{ 2 in k }}"
        self.assertEqual(
            Template(source).render(s=Secret("key"), d=Decimal("2.5"), k={2}), "*** 2 True"
        )
        self.assertRaises(cantrip.TemplateError, Template("{agent_name}").render)
