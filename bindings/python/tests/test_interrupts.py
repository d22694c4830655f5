"""Signals and cancelled tasks. A run that waits here would wait for far longer than any test."""

import _thread
import asyncio
import collections
import contextlib
import os
import signal
import socket
import sqlite3
import sys
import tempfile
import time
import types
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from cantrip import Conversation, Environment, Store, Template
from each_store import PROMPT, calls, contents, on_each_store

ENDLESS = "<bset:task.a>1</bset:task.a>{% for _ in range(10 ** 15) %}{% endfor %}"
INTERRUPTED = "it was interrupted, and may have had its effect"


@contextlib.contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raises KeyboardInterrupt from a signal's handler."""
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def time_out(awaitable: Any) -> None:
    asyncio.run(asyncio.wait_for(awaitable, 0.1))


class Interrupts(unittest.TestCase):
    @on_each_store
    def test_an_endless_template(self, conversation: Conversation) -> None:
        conversation.environment = Environment(limits={"steps": 2**62})
        template = conversation.environment.from_string(ENDLESS)
        with self.assertRaises(KeyboardInterrupt), alarm(0.05):
            conversation.render(template, input="Hi")
        with self.assertRaises(asyncio.TimeoutError):
            time_out(conversation.arender(template, input="Hi"))
        self.assertEqual(conversation.export(), {})

    def test_a_template_without_a_state(self) -> None:
        template = Environment(limits={"steps": 2**62}).from_string(ENDLESS[ENDLESS.index("{") :])
        with self.assertRaises(KeyboardInterrupt), alarm(0.05):
            template.render()

    def test_a_wait_for_the_lock(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            conversation = Conversation(store=Store(Path(folder, "store.db")), id="c")
            conversation.reply("first")
            with contextlib.closing(sqlite3.connect(Path(folder, "store.db"))) as holder:
                holder.execute("BEGIN IMMEDIATE")
                with self.assertRaises(KeyboardInterrupt), alarm(0.05):
                    conversation.reply("second")
                self.assertRaises(asyncio.TimeoutError, time_out, conversation.areply("third"))
            conversation.reply("fourth")
            self.assertEqual(contents(conversation), ["first", "fourth"])

    def check_unlocked_at_once(self, manager: Callable[[list[str]], Any]) -> None:
        """A program may use the store again while it still holds the exception."""
        steps: list[str] = []
        store = types.SimpleNamespace(load=lambda id: None, edit=lambda id: manager(steps))
        try:
            Conversation(store=store, id="c").reply("first")
        except KeyboardInterrupt:
            steps.append("caught")
        self.assertEqual(steps, ["locked", "unlocked", "caught"])

    def test_a_signal_under_the_lock_of_a_platforms_store(self) -> None:
        class Manager:
            def __init__(self, steps: list[str]) -> None:
                self.steps = steps

            def __enter__(self) -> Any:
                self.steps.append("locked")
                # This saves by sending the signal from C, so no Python code has yet handled it.
                return None, collections.defaultdict(_thread.interrupt_main).__getitem__

            def __exit__(self, *exception: object) -> None:
                self.steps.append("unlocked")

        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, earlier)
        self.check_unlocked_at_once(Manager)

    def test_an_exception_around_the_generator_of_a_platforms_store(self) -> None:
        @contextlib.contextmanager
        def edit(steps: list[str]) -> Iterator[Any]:
            steps.append("locked")
            try:
                yield None, len
            finally:
                steps.append("unlocked")

        for moment in [("__enter__", "return"), ("__exit__", "call")]:

            def interrupt(frame: types.FrameType, event: str, value: object) -> None:
                generator = getattr(frame.f_locals.get("self"), "gen", None)
                if (frame.f_code.co_name, event) == moment and "edit" in repr(generator):
                    raise KeyboardInterrupt

            self.addCleanup(sys.setprofile, None)
            sys.setprofile(interrupt)
            self.check_unlocked_at_once(edit)

    def test_a_wait_for_a_server(self) -> None:
        reply = "<web_search>x</web_search>"
        with socket.create_server(("127.0.0.1", 0)) as silent:
            address = f"http://127.0.0.1:{silent.getsockname()[1]}/"
            conversation = Conversation(allow=["net"], search_url=address, search_key="k")
            with mock.patch.dict(os.environ, no_proxy="*"):
                with self.assertRaises(KeyboardInterrupt), alarm(0.1):
                    conversation.reply(reply)
                self.assertRaises(asyncio.TimeoutError, time_out, conversation.areply(reply))
        self.assertEqual(conversation.export(), {})

    @on_each_store
    def test_only_the_tools_are_recorded(self, conversation: Conversation) -> None:
        def hang() -> None:
            with alarm(0.01):
                time.sleep(600)

        commands = conversation.environment.commands
        commands.update(pay=lambda: "paid", hang=hang, later=self.fail)
        reply = "<set:task.a>1</set:task.a>command=|<|notify(message='m')|>|"
        reply += "".join(f"command=|<|{name}()|>|" for name in ("pay", "hang", "later"))
        self.assertRaises(KeyboardInterrupt, conversation.reply, reply, run_id="r")
        state = conversation.export()
        self.assertEqual({"task", "talks"} & set(state), set())
        self.assertRegex(contents(conversation)[-1], f"(?s)paid.*{INTERRUPTED}.*later was not run")
        conversation.reply(reply, run_id="r")
        self.assertEqual(conversation.export(), state)

    @on_each_store
    def test_a_cancelled_task_with_native_calls(self, conversation: Conversation) -> None:
        async def pay() -> str:
            """Pays."""
            return "paid"

        async def hang() -> None:
            """Has its own caller cancelled."""
            await asyncio.sleep(0.01)
            tasks[0].cancel()
            await asyncio.sleep(600)

        async def answer() -> None:
            tasks.append(asyncio.create_task(prompt.areply(calls(a="hang", b="pay"))))
            await tasks[0]

        tasks: list[asyncio.Task[Any]] = []
        prompt = conversation.render(PROMPT, input="Pay.", tools=[pay, hang])
        self.assertRaises(asyncio.CancelledError, asyncio.run, answer())
        *_, first, second = contents(conversation)
        self.assertEqual((INTERRUPTED in first, second), (True, "paid"))

    @on_each_store
    def test_none_is_swallowed_at_any_moment(self, conversation: Conversation) -> None:
        template = Template("{% messages sys.transcript()[-2:] %}")
        swallowed: list[object] = []
        self.addCleanup(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = swallowed.append
        for moment in range(100):
            with self.assertRaises(KeyboardInterrupt), alarm(0.0005 + moment / 50_000):
                deadline = time.monotonic() + 30
                while time.monotonic() < deadline and not swallowed:
                    conversation.render(template, input="Hi").reply("Hello")
        conversation.reply("It still works.")
        self.assertEqual(contents(conversation)[-1], "It still works.")
