"""Runs that share a conversation: one run id, one variable, and a fork."""

import os
import signal
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import cantrip
from cantrip import Conversation, Environment, Template
from each_store import PROMPT, calls, contents, on_each_store


class RunIds(unittest.TestCase):
    @on_each_store
    def test_a_tool_runs_once(self, conversation: Conversation) -> None:
        payments = []

        def pay() -> str:
            payments.append(1)
            time.sleep(0.1)
            return "paid"

        conversation.environment.commands["pay"] = pay
        replies = [conversation.begin(run_id="r") for _ in range(4)]
        for reply in replies:
            reply.feed("command=|<|pay()|>|")
        with ThreadPoolExecutor(4) as pool:
            results = [result.events for result in pool.map(cantrip.Reply.end, replies)]
        self.assertEqual(results, [[dict(type="command", name="pay", args={}, result="paid")]] * 4)
        self.assertEqual((len(payments), len(contents(conversation))), (1, 2))

    @on_each_store
    def test_a_retry_after_an_exception_pays_nothing(self, conversation: Conversation) -> None:
        payments = []

        def pay() -> None:
            """Pays, and then loses its connection."""
            payments.append(1)
            raise ConnectionError

        prompt = conversation.render(PROMPT, input="Pay.", tools=[pay], run_id="r")
        self.assertRaises(ConnectionError, prompt.reply, calls(a="pay"), run_id="r")
        self.assertEqual(prompt.reply(calls(a="pay"), run_id="r").events[0]["type"], "error")
        self.assertEqual(payments, [1])

    @on_each_store
    def test_a_run_that_started_nothing_can_be_retried(self, conversation: Conversation) -> None:
        template = Template("{{ 1 // n }}")
        with self.assertRaises(cantrip.TemplateError):
            conversation.render(template, {"n": 0}, run_id="r")
        self.assertEqual(conversation.render(template, {"n": 1}, run_id="r").text, "1")


class Counting(unittest.TestCase):
    @on_each_store
    def test_no_count_is_lost(self, conversation: Conversation) -> None:
        def wait() -> str:
            time.sleep(0.001)
            return ""

        environment, data = Environment(stage="output"), {"wait": wait}
        for read, write in [
            ("sys.task.a or 0", "<bset:task.a>{{ n }}</bset:task.a>"),
            ("dict(sys.task).get('b', 0)", "<set:task.b>{{ n }}</set:task.b>"),
            ("space.c or 0", "command=|<|write_var(c={{ n }})|>|"),
            ("sys.project.d or 0", "<set:project.d>{{ n }}</set:project.d>"),
        ]:
            source = "{% set n = (" + read + ") | int + 1 %}{{ wait() }}{{ n }}" + write
            template = environment.from_string(source)
            with ThreadPoolExecutor(4) as pool:
                texts = pool.map(lambda _: conversation.render(template, data).text, range(40))
                self.assertEqual(sorted(map(int, texts)), list(range(1, 41)))

    @on_each_store
    def test_what_cannot_be_undone_is_not_run_again(self, conversation: Conversation) -> None:
        sent = []

        def send() -> None:
            sent.append(1)
            conversation.merge({"task": {"n": "7"}})

        conversation.environment = Environment(stage="output")
        conversation.environment.commands["send"] = send
        conversation.merge({"task": {"n": "1"}})
        source = "{% set n = sys.task.n %}command=|<|send()|>|<set:task.n>{{ n }}0</set:task.n>"
        with self.assertRaisesRegex(cantrip.TemplateError, "task.n .*conflict"):
            conversation.render(conversation.environment.from_string(source))
        self.assertEqual((sent, conversation.export()["task"]), ([1], {"n": "7"}))

    @on_each_store
    def test_a_used_iterator_is_not_read_again(self, conversation: Conversation) -> None:
        source = "{{ sys.task.n }}{{ rows | list }}{{ other() }}<bset:task.n>2</bset:task.n>"
        conversation.merge({"task": {"n": "1"}})
        data = {"rows": iter("ab"), "other": lambda: conversation.merge({"task": {"n": "7"}})}
        with self.assertRaisesRegex(cantrip.TemplateError, "conflict"):
            conversation.render(Template(source), data)


class Forks(unittest.TestCase):
    def test_a_child_waits_for_no_thread_of_its_parent(self) -> None:
        conversation, done = Conversation(), threading.Event()

        def work() -> None:
            while not done.is_set():
                conversation.reply("parent")
                conversation.state = {}

        with ThreadPoolExecutor(2) as pool:
            workers = [pool.submit(work) for _ in range(2)]
            statuses = set()
            for _ in range(30):
                if (child := os.fork()) == 0:
                    signal.alarm(20)
                    conversation.reply("child")
                    os._exit(contents(conversation)[-1] != "child")
                statuses.add(os.waitpid(child, 0)[1])
            done.set()
        self.assertEqual((statuses, [one.result() for one in workers]), ({0}, [None, None]))
