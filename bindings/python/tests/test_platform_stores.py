"""A store of the platform's own, when it misbehaves. tests/peers has one on PostgreSQL."""

import contextlib
import unittest
from collections.abc import Callable, Iterator
from typing import Any

import cantrip
from cantrip import Conversation
from each_store import TextStore, contents


class FailingStore(TextStore):
    """Its database goes away at the step that `fails_at` names."""

    fails_at = ""

    def step(self, name: str) -> None:
        if name == self.fails_at:
            raise ConnectionError(name)

    def load(self, id: str) -> str | None:
        self.step("load")
        return super().load(id)

    @contextlib.contextmanager
    def edit(self, id: str) -> Iterator[tuple[str | None, Callable[[str], None]]]:
        def save_later(text: str) -> None:
            self.step("save")
            pending.append(text)

        pending: list[str] = []
        self.step("lock")
        with super().edit(id) as (text, save):
            yield text, save_later
            self.step("commit")
            for text in pending:
                save(text)


class PlatformStores(unittest.TestCase):
    def test_its_exception_comes_through_and_frees_the_lock(self) -> None:
        store = FailingStore()
        conversation = Conversation(store=store, id="c")
        for store.fails_at in ("load", "lock", "save", "commit"):
            with self.assertRaisesRegex(ConnectionError, store.fails_at):
                conversation.reply("lost", run_id="r")
            self.assertEqual((store.texts, store.lock.locked()), ({}, False))
        store.fails_at = ""
        conversation.reply("kept", run_id="r")
        self.assertEqual(contents(conversation), ["kept"])

    def test_no_tool_runs_under_the_lock_or_without_its_claim(self) -> None:
        store = FailingStore()
        conversation, seen = Conversation(store=store, id="c"), []
        conversation.environment.commands["pay"] = lambda: seen.append(store.lock.locked())
        store.fails_at = "commit"
        self.assertRaises(ConnectionError, conversation.reply, "command=|<|pay()|>|", run_id="r")
        store.fails_at = ""
        conversation.reply("command=|<|pay()|>|", run_id="r")
        self.assertEqual(seen, [False])

    def test_a_text_that_is_no_state_is_left_as_it_is(self) -> None:
        store = TextStore()
        cases: list[tuple[Any, type[Exception], str]] = [
            ('{"task": ', cantrip.TemplateError, "conversation 'c' is damaged"),
            ("[]", cantrip.TemplateError, "must be a mapping"),
            ({}, TypeError, "the very text"),
        ]
        for text, kind, complaint in cases:
            store.texts["c"] = text
            with self.assertRaisesRegex(kind, complaint):
                Conversation(store=store, id="c").reply("Hi")
            self.assertEqual(store.texts, {"c": text})

    def test_wrong_use(self) -> None:
        wrong: Any = "store.db"
        with self.assertRaisesRegex(TypeError, "load and edit, not str"):
            Conversation(store=wrong, id="c").export()
        with self.assertRaisesRegex(ValueError, "project="):
            Conversation(store=TextStore(), id="c", project="p").export()

    def test_a_dry_run_takes_no_lock(self) -> None:
        store = FailingStore()
        store.fails_at = "lock"
        result = Conversation(store=store, id="c", dry_run=True).reply("Hi", run_id="r")
        self.assertEqual((result.text, store.texts), ("Hi", {}))
