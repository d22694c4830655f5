"""Processes share a conversation in a real PostgreSQL server, through the manual's example."""

import multiprocessing
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import cantrip
import psycopg
from psycopg_pool import ConnectionPool

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/python/postgres.py"
PROGRAMS = Path(os.environ["PEERS"], "env/bin")
NAMES = runpy.run_path(str(EXAMPLE))
COUNT = cantrip.Template(
    "{% set n = (sys.task.n or 0) | int + 1 %}<bset:task.n>{{ n }}</bset:task.n>"
)
TURNS = 60
# Fresh processes, so that none inherits a connection.
PROCESSES = multiprocessing.get_context("spawn")


def in_conversation(address: str, id: str, work: Callable[..., Any], *arguments: Any) -> Any:
    with ConnectionPool(address, min_size=2, open=True) as pool:
        return work(cantrip.Conversation(store=NAMES["PostgresStore"](pool), id=id), *arguments)


def talk(conversation: cantrip.Conversation, name: str, start: Any) -> None:
    start.wait()
    for turn in range(TURNS):
        prompt = conversation.render(COUNT, input=f"{name} asks {turn}", run_id=f"{name}{turn}")
        prompt.reply(f"{name} hears {turn}\0command=|<|notify(message='{name}{turn}')|>|")


def pay(conversation: cantrip.Conversation, ledger: Path, seconds: float | None) -> Any:
    """Without `seconds`, the process dies in the tool."""

    def refund() -> str:
        with ledger.open("a") as file:
            file.write("paid\n")
        if seconds is None:
            os._exit(1)
        time.sleep(seconds)
        return "done"

    conversation.environment.commands["refund"] = refund
    return conversation.reply("command=|<|refund()|>|", run_id="r").events[0]["result"]


class Postgres(unittest.TestCase):
    address: str
    folder: Path

    @classmethod
    def control(cls, *words: str) -> None:
        # The server does not run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(cls.folder, user)
        command = [str(PROGRAMS / "pg_ctl"), "--silent", "--pgdata=data", *words]
        subprocess.run(command, user=user, cwd=cls.folder, check=True)

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.control("init", "-o", "--username=test --auth=trust --encoding=UTF8 --locale=C")
        cls.control("start", "--log=log", "-o", f"-c listen_addresses= -k {cls.folder}")
        cls.addClassCleanup(cls.control, "stop")
        cls.address = f"host={cls.folder} user=test dbname=postgres"
        with psycopg.connect(cls.address) as connection:
            connection.execute(NAMES["TABLE"])

    def start_worker(self, *arguments: Any) -> multiprocessing.context.SpawnProcess:
        worker = PROCESSES.Process(target=in_conversation, args=(self.address, *arguments))
        worker.start()
        return worker

    def test_the_example(self) -> None:
        for words in ("Hello", "你好"):
            said = subprocess.check_output([sys.executable, EXAMPLE, self.address, "a", words])
        self.assertEqual(said.decode(), "user: Hello\nassistant: Noted.\nuser: 你好\n")

    def test_two_processes_lose_nothing(self) -> None:
        start = PROCESSES.Barrier(2)
        workers = [self.start_worker("b", talk, name, start) for name in "xy"]
        for worker in workers:
            worker.join()
            self.assertEqual(worker.exitcode, 0)
        state = in_conversation(self.address, "b", cantrip.Conversation.export)
        self.assertEqual(state["task"]["n"], str(2 * TURNS))
        self.assertEqual([int(one["id"]) for one in state["talks"]], list(range(1, 2 * TURNS + 1)))
        said = [message["content"].partition("command")[0] for message in state["transcript"]]
        for name in "xy":
            expected = []
            for turn in range(TURNS):
                expected += [f"{name} asks {turn}", f"{name} hears {turn}\0"]
            self.assertEqual([text for text in said if text[0] == name], expected)
        writers = [text[0] for text in said]
        self.assertGreater(sum(a != b for a, b in zip(writers, writers[1:])), 1)

    def test_a_slow_tool_runs_once(self) -> None:
        """It takes longer than a claim lasts unless that is renewed."""
        ledger = self.folder / "slow"
        with ProcessPoolExecutor(2, PROCESSES) as pool:
            both = [pool.submit(in_conversation, self.address, "c", pay, ledger, 9) for _ in "xy"]
            self.assertEqual([one.result() for one in both], ["done", "done"])
        self.assertEqual(ledger.read_text(), "paid\n")

    def test_a_worker_that_died_is_not_repeated(self) -> None:
        ledger = self.folder / "died"
        self.start_worker("d", pay, ledger, None).join()
        with self.assertRaisesRegex(cantrip.TemplateError, "outcome of the run 'r' is unknown"):
            in_conversation(self.address, "d", pay, ledger, 0)
        self.assertEqual(ledger.read_text(), "paid\n")
