"""Taking back replies and turns, and compacting a transcript."""

import copy
import pickle
import random
import tempfile
import unittest
from typing import Any

import cantrip
from cantrip import Conversation, Template
from each_store import PROMPT, calls, contents, on_each_store

TOOLS = [{"name": "pay"}, {"name": "look"}]
PIECES = [
    "Words. ",
    "A long text, which a store keeps only once. " * 9,
    "<think>hm</think>",
    "<outbset:task.a>{n}</outbset:task.a>",
    "<set:space.b>{n}</set:space.b>",
    "command=|<|notify(message='m{n}')|>|",
    "command=|<|write_var(log={n})|>|",
    "command=|<|terminate()|>|",
    "command=|<|assignment(next_roles=[role(name='other', message='go {n}')])|>|",
    "command=|<|create_file(filename='a.md', summary='s', content='text {n}')|>|",
    "command=|<|update_file(filename='a.md', old_content='text', new_content='text {n}')|>|",
    "command=|<|weather(day={n})|>|",
    "command=|<|broken(|>|",
]
READER = Template(
    "{{ sys.chat_room.get_talks('main', 'human') }}{{ sys.react_prompt() }}"
    "{% messages sys.transcript('*') %}"
)


def kept(result: cantrip.Result) -> list[tuple[str, str]]:
    return [(event["what"], event["name"]) for event in result.events]


def picture(conversation: Conversation) -> tuple[Any, str]:
    """The state, and what a template finds through its indexes."""
    return conversation.export(), conversation.render(READER).text


def reply_at_random(conversation: Conversation, chance: random.Random, number: int) -> None:
    node = chance.choice(["main", "main", "other"])
    if chance.random() < 0.3:
        ids = [f"a{number}", f"b{number}"]
        conversation.reply(calls(**dict.fromkeys(ids, "pay")), tools=TOOLS, node=node)
        for id in chance.sample(ids, chance.randrange(3)):
            conversation.hand_back(id=id, result=chance.randrange(2), node=node)
        return
    text = "".join(chance.choices(PIECES, k=3)).format(n=chance.randrange(3))
    conversation.reply(text, node=node)
    if "weather" in text and chance.random() < 0.5:
        conversation.hand_back("weather", "cold", node=node)


class Undoing(unittest.TestCase):
    @on_each_store
    def test_it_restores_the_state_exactly(self, conversation: Conversation) -> None:
        chance = random.Random(1)
        conversation.merge({"variables": {"log": {"mode": "append"}}})
        for turn in range(40):
            before_turn = picture(conversation)
            conversation.render(PROMPT, input=f"Question {turn % 2}")
            before_replies = []
            for step in range(chance.randrange(4)):
                before_replies.append(picture(conversation))
                reply_at_random(conversation, chance, turn * 10 + step)
            while before_replies and chance.random() < 0.6:
                conversation.undo()
                self.assertEqual(picture(conversation), before_replies.pop())
            if chance.random() < 0.4:
                conversation.undo(turn=True)
                self.assertEqual(picture(conversation), before_turn)

    @on_each_store
    def test_turns_go_one_after_another(self, conversation: Conversation) -> None:
        for word in "abc":
            conversation.render(PROMPT, input=word)
            conversation.reply(word.upper())
        conversation.undo()
        with self.assertRaisesRegex(cantrip.TemplateError, "no reply to take back; turn"):
            conversation.undo()
        for left in (["a", "A", "b", "B"], ["a", "A"], []):
            conversation.undo(turn=True)
            self.assertEqual(contents(conversation), left)
        with self.assertRaisesRegex(cantrip.TemplateError, "no turn to take back"):
            conversation.undo(turn=True)

    @on_each_store
    def test_it_reports_what_stays(self, conversation: Conversation) -> None:
        conversation.environment.commands["pay"] = lambda: "paid"
        conversation.allow = ["publish", "write"]
        with tempfile.TemporaryDirectory() as conversation.root:
            result = conversation.reply(
                "command=|<|pay()|>|<set:project.p>1</set:project.p><rag category='c'>f</rag>"
                "<save_to_file filename='a.txt'>text</save_to_file><set:task.t>1</set:task.t>"
            )
            self.assertNotIn("error", [event["type"] for event in result.events], result.events)
            conversation.merge({"task": {"t": "later"}})
            self.assertCountEqual(
                kept(conversation.undo()),
                [
                    ("tool", "pay"),
                    ("file", "documents/a.txt"),
                    ("project", "project.p"),
                    ("store", "documents.1"),
                    ("changed", "task.t"),
                ],
            )
        state = conversation.export()
        self.assertEqual((state["task"], state["project"]), ({"t": "later"}, {"p": "1"}))
        self.assertEqual(contents(conversation), [])

    @on_each_store
    def test_an_earlier_calls_result_stays(self, conversation: Conversation) -> None:
        conversation.render(PROMPT, input="Pay.", tools=TOOLS).reply(calls(a="pay"))
        conversation.render(PROMPT, input="Well?").reply("It waits for approval.")
        conversation.hand_back(id="a", result="paid")
        self.assertEqual(kept(conversation.undo(turn=True)), [])
        self.assertEqual(contents(conversation), ["Pay.", None, "paid"])
        self.assertRaises(cantrip.TemplateError, conversation.hand_back, id="a", result="again")
        self.assertEqual(kept(conversation.undo(turn=True)), [("tool", "pay")])
        self.assertEqual(conversation.export(), {})

    @on_each_store
    def test_a_reply_that_was_taken_back_is_not_retried(self, conversation: Conversation) -> None:
        conversation.reply("first", run_id="1")
        conversation.undo()
        self.assertEqual(conversation.reply("first", run_id="1").text, "first")
        self.assertEqual(contents(conversation), [])

    def test_a_copy_can_undo_alone(self) -> None:
        conversation = Conversation()
        conversation.reply("one")
        for other in (copy.deepcopy(conversation), pickle.loads(pickle.dumps(conversation))):
            other.undo()
            self.assertEqual((contents(other), contents(conversation)), ([], ["one"]))


class Compacting(unittest.TestCase):
    @on_each_store
    def test_later_messages_stay(self, conversation: Conversation) -> None:
        for word in "abc":
            conversation.render(PROMPT, input=word).reply(f"<think>hm</think>{word.upper()}")
        conversation.compact("So far {{ 1 }}", before=3)
        self.assertEqual(contents(conversation), ["So far {{ 1 }}", "B", "c", "C"])
        request = conversation.render(PROMPT, node="other").request()
        self.assertEqual(request["messages"][0], {"role": "user", "content": "So far {{ 1 }}"})
        conversation.undo(turn=True)
        self.assertEqual(contents(conversation), ["So far {{ 1 }}", "B"])
        with self.assertRaisesRegex(cantrip.TemplateError, "compacted"):
            conversation.undo(turn=True)

    @on_each_store
    def test_no_call_is_parted_from_its_result(self, conversation: Conversation) -> None:
        conversation.render(PROMPT, input="Go.", tools=TOOLS).reply(calls(a="look", b="look"))
        conversation.hand_back(id="a", result="one")
        conversation.hand_back(id="b", result="two")
        conversation.compact("First", before=3)
        self.assertEqual(contents(conversation), ["First", None, "one", "two"])
        conversation.reply(calls(c="pay"))
        conversation.render(PROMPT, input="Well?").reply("It waits.")
        conversation.compact("Second", before=7)
        conversation.hand_back(id="c", result="paid")
        self.assertEqual(contents(conversation), ["Second", None, "paid"])

    @on_each_store
    def test_a_result_that_came_meanwhile_stays(self, conversation: Conversation) -> None:
        conversation.render(PROMPT, input="Pay.", tools=TOOLS).reply(calls(a="pay"))
        conversation.render(PROMPT, input="Well?").reply("It waits.")
        summarised = len(contents(conversation))
        conversation.hand_back(id="a", result="paid")
        conversation.compact("Summary", before=summarised)
        self.assertEqual(contents(conversation)[:3], ["Summary", None, "paid"])

    @on_each_store
    def test_a_paused_answer_stays_with_its_end(self, conversation: Conversation) -> None:
        def answer(text: str, reason: str) -> None:
            content = [{"type": "text", "text": text}]
            conversation.reply({"type": "message", "content": content, "stop_reason": reason})

        conversation.render(PROMPT, input="Search.")
        answer("Looking", "pause_turn")
        conversation.compact("First", before=2)
        answer("Found", "end_turn")
        conversation.compact("Second", before=2)
        self.assertEqual(contents(conversation), ["Second", "Looking", "Found"])

    @on_each_store
    def test_bad_input_changes_nothing(self, conversation: Conversation) -> None:
        conversation.reply("one")
        for summary, before, complaint in [
            ("s", 0, "before= is 0"),
            ("s", 2, "the transcript has 1"),
            (" \n", 1, "blank"),
        ]:
            with self.assertRaisesRegex(cantrip.TemplateError, complaint):
                conversation.compact(summary, before=before)
        self.assertEqual(contents(conversation), ["one"])
