"""Processes that share a store: run ids, counts and signals."""

import json
import os
import signal
import sqlite3
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from support import PROGRAM, CantripTest

STORE = ("--db", "store.db", "--conversation", "one", "--language", "en")
# It notes its process in the ledger, and then waits until the test lets it end.
PAY = "echo $$ >>ledger; while [ -e ledger ] && [ ! -e go ]; do sleep 0.02; done; echo '\"paid\"'"
REPLY = ("reply", "reply.txt", "--json", "--handler", "pay=sh pay.sh", "--run-id", "r", *STORE)


class Workers(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("pay.sh", PAY)
        self.write("reply.txt", "<set:task.a>1</set:task.a>command=|<|pay()|>|")
        self.ledger = self.write("ledger", "")

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        # A shell may have started the tests with SIGINT ignored.
        process = subprocess.Popen(
            [PROGRAM, *words],
            cwd=self.work,
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_paying(self) -> subprocess.Popen[bytes]:
        process = self.start(*REPLY)
        while not self.ledger.read_text():
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        return process

    def export(self) -> Any:
        return json.loads(self.output("state", "export", *STORE[:4]))

    def assert_paid_once(self) -> None:
        self.assertEqual(len(self.ledger.read_text().split()), 1)
        self.assertEqual(list(self.work.glob("store.db-run-*")), [])

    def test_a_second_run_waits_for_the_firsts_result(self) -> None:
        processes = [self.start_paying(), self.start(*REPLY), self.start(*REPLY)]
        self.call("reply", *STORE, stdin="Others go on meanwhile.")
        self.assertEqual([process.poll() for process in processes], [None] * 3)
        self.write("go", "")
        (output,) = {process.communicate()[0] for process in processes}
        self.assertEqual(json.loads(output)["events"][-1]["result"], "paid")
        self.assert_paid_once()

    def test_the_outcome_of_a_killed_run_is_unknown(self) -> None:
        process = self.start_paying()
        process.kill()
        process.wait()
        self.write("go", "")
        for _ in range(2):
            self.assertIn("outcome of the run 'r' is unknown", self.error(*REPLY))
        self.assert_paid_once()
        self.assertEqual(self.export(), {})

    def test_a_signal_stops_the_tool_and_records_only_it(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            self.setUp()
            process = self.start_paying()
            process.send_signal(number)
            self.assertEqual(process.wait(), -number)
            self.assertRaises(ProcessLookupError, os.kill, int(self.ledger.read_text()), 0)
            state = self.export()
            self.assertNotIn("task", state)
            self.assertIn("may have had its effect", state["transcript"][-1]["content"])
            self.call(*REPLY, status=3)
            self.assert_paid_once()

    def test_a_signal_ends_a_wait_for_the_lock(self) -> None:
        self.call("reply", *STORE, stdin="first")
        before = self.export()
        with closing(sqlite3.connect(self.work / "store.db")) as holder:
            holder.execute("BEGIN IMMEDIATE")
            process = self.start(*REPLY)
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertEqual((self.export(), self.ledger.read_text()), (before, ""))

    def test_no_count_is_lost(self) -> None:
        self.write(
            "count.jinja",
            "{% set n = (sys.task.n or 0) | int + 1 %}{% for _ in range(99999) %}{% endfor %}"
            "<bset:task.n>{{ n }}</bset:task.n>{{ n }}",
        )
        with ThreadPoolExecutor(8) as pool:
            counts = pool.map(lambda _: self.output("render", "count.jinja", *STORE), range(40))
            self.assertEqual(sorted(map(int, counts)), list(range(1, 41)))


if __name__ == "__main__":
    unittest.main()
