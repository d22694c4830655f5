"""The state, replies, and commands written in Python."""

import asyncio
import gc
import pickle
import tempfile
import unittest
import weakref
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import cantrip
from cantrip import Conversation, Environment, Store, Template

REPLY = "<think>hm</think>Sum: 中<shout n='2'>ok</shout>"
REPLY += "command=|<|add(a=1, b=2)|>|<outbset:task.x>1</outbset:task.x>"


class Replies(unittest.TestCase):
    def setUp(self) -> None:
        self.calls = 0
        self.environment = Environment()
        self.environment.commands["add"] = self.add
        self.environment.spells["shout"] = lambda body, n: body.upper() * int(n)

    def add(self, a: int, b: int) -> int:
        self.calls += 1
        if a < 0:
            raise cantrip.CommandError("too low")
        return a + b

    def test_whole_streamed_and_async_agree(self) -> None:
        async def pieces() -> AsyncIterator[str]:
            for character in REPLY:
                yield character

        async def drain(stream: cantrip.Stream) -> str:
            return "".join([event["text"] async for event in stream if event["type"] == "text"])

        whole = Conversation(self.environment).reply(REPLY)
        self.assertEqual(whole.display, "Sum: 中OKOK1")
        call = {"type": "command", "name": "add", "args": {"a": 1, "b": 2}, "result": 3}
        self.assertIn(call, whole.events)
        stream = Conversation(self.environment).stream(bytes([byte]) for byte in REPLY.encode())
        shown = "".join(event["text"] for event in stream if event["type"] == "text")
        self.assertEqual((shown, stream.result), (whole.display, whole))
        stream = Conversation(self.environment).stream(pieces())
        self.assertEqual((asyncio.run(drain(stream)), stream.result), (whole.display, whole))
        self.assertEqual(self.calls, 3)

    def test_an_exception_comes_through_after_what_ran_is_recorded(self) -> None:
        conversation = Conversation(self.environment, state={"task": {"x": "0"}})
        with self.assertRaisesRegex(TypeError, "unsupported operand"):
            conversation.reply("<outbset:task.x>1</outbset:task.x>command=|<|add(a=1, b='x')|>|")
        self.assertEqual(conversation.export()["task"], {"x": "1"})
        events = conversation.reply("command=|<|add(a=-1, b=0)|>|").events
        self.assertIn(
            "too low", [event for event in events if event["type"] == "error"][0]["message"]
        )

    def test_a_failed_run_keeps_nothing_alive(self) -> None:
        self.environment.loader = cantrip.DictLoader({"part": "{{ given | bad }}"})
        self.environment.filters["bad"] = lambda value: 1 / 0
        template, given = self.environment.from_string("{% include 'part' %}"), Environment()
        with self.assertRaises(ZeroDivisionError):
            Conversation(self.environment).render(template, {"given": given})
        watcher = weakref.ref(given)
        del given
        gc.collect()
        self.assertIsNone(watcher())

    def test_a_dry_or_dropped_reply_calls_nothing(self) -> None:
        Conversation(self.environment, dry_run=True).reply(REPLY)
        Conversation(self.environment).begin().feed(REPLY)
        self.assertEqual(self.calls, 0)

    def test_data_stays_text(self) -> None:
        result = Conversation(self.environment).render(
            Environment(stage="output").from_string("{{ text }}"), {"text": REPLY}
        )
        self.assertEqual((result.text, result.events), (REPLY, []))

    def test_a_spell_for_prompts(self) -> None:
        self.environment.prompt_spells["price"] = lambda of: {"tea": 2}[of]
        self.assertEqual(self.environment.from_string("<price of='{{ x }}'/>").render(x="tea"), "2")
        self.assertEqual(
            Conversation(self.environment).reply("<price of='x'/>").text, "<price of='x'/>"
        )

    def test_a_result_is_handed_back(self) -> None:
        conversation = Conversation(state={"node": "n"})
        conversation.reply("command=|<|look(id=1)|>|")
        conversation.hand_back("look", {"found": [1]})
        call = conversation.export()["nodes"]["n"]["steps"][0]["calls"][0]
        self.assertEqual(call["result"], {"found": [1]})
        self.assertEqual(
            Conversation(self.environment).call("add", {"a": 1, "b": 1}).text.strip(), "2"
        )

    def test_threads_share_a_store(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            store = pickle.loads(pickle.dumps(Store(Path(folder, "s.db"))))
            Conversation(store=store, id="c").merge({"task": {"first": "1"}})

            def write(number: int) -> None:
                Conversation(store=store, id="c").reply(
                    f"<outbset:task.k{number}>v</outbset:task.k{number}>"
                )

            with ThreadPoolExecutor(4) as pool:
                list(pool.map(write, range(20)))
            store.backup(Path(folder, "copy.db"))
            copy = Conversation(store=Store(Path(folder, "copy.db")), id="c")
            self.assertEqual(len(copy.export()["task"]), 21)
            self.assertEqual(copy.render(Template("<get:task.first>")).text, "1")
            self.assertRaises(ValueError, Conversation(store=store).export)


class Reuse(unittest.TestCase):
    def test_a_run_has_none_of_the_settings_of_the_one_before(self) -> None:
        environment = Environment()
        template = environment.from_string("{{ sys.date() }}")
        fixed = Conversation(environment, now=datetime(1999, 5, 6, 12))
        for _ in range(4):
            self.assertIn("1999", fixed.render(template, spans=True).text)
            later = Conversation(environment).render(template)
            self.assertNotIn("1999", later.text)
            self.assertIsNone(later.spans)
            self.assertNotIn("1999", template.render())
