"""The SQLite store, through the command line."""

import json
import random
import shutil
import sqlite3
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from support import PROGRAM, PROJECT, CantripTest

STORE = ("--db", "store.db", "--conversation", "one")
OTHER = ("--db", "store.db", "--conversation", "two")


class StoreTest(CantripTest):
    def load(self, state: Any, where: tuple[str, ...] = STORE) -> None:
        self.call("state", "import", "-", *where, stdin=json.dumps(state))

    def export(self, where: tuple[str, ...] = STORE) -> Any:
        return json.loads(self.output("state", "export", *where))

    def render(self, template: str, *words: str, where: tuple[str, ...] = STORE) -> str:
        return self.output("render", "-", *where, *words, stdin=template)


class Importing(StoreTest):
    def test_values_come_back_exactly(self) -> None:
        text = (
            '{"task":{"z":1,"y":1.0,"big":123456789012345678901234567890,"a\\u0000b":"c\\u0000d",'
            '"a\\u0000c":-0.0,"":null,"1":[{"b":true,"a":"\'); DROP TABLE entries; --"}]},'
            '"system":{},"documents":[],"nodes":{"乙":{"outputs":[0.1]},"甲":{}},"extra":[[]]}\n'
        )
        self.write("state.json", "\ufeff" + text)
        for _ in range(2):
            self.call("state", "import", "state.json", *STORE)
            self.assertEqual(self.output("state", "export", *STORE), text)

    def test_merges_key_by_key(self) -> None:
        self.load(
            {
                "task": {"a": {"x": 1}, "b": 2},
                "nodes": {"n": {"outputs": [1], "inputs": [2]}},
                "documents": [{"id": "d", "content": "old"}, {"id": "e", "content": "other"}],
            }
        )
        self.load(
            {
                "task": {"a": {"y": 1}},
                "nodes": {"n": {"outputs": [3]}},
                "documents": [{"id": "d", "content": "new"}, {"content": "more"}],
            }
        )
        self.assertEqual(
            self.export(),
            {
                "task": {"a": {"y": 1}, "b": 2},
                "nodes": {"n": {"outputs": [3], "inputs": [2]}},
                "documents": [
                    {"id": "d", "content": "new"},
                    {"id": "e", "content": "other"},
                    {"id": "3", "content": "more"},
                ],
            },
        )
        self.assertEqual(self.render("{{ sys.search_documents('old') }}"), "[]")
        self.assertEqual(self.render("{{ sys.search_documents('new').id }}"), '["d"]')

    def test_a_wrong_shape_is_refused_whole(self) -> None:
        self.write("bad.json", {"task": {"a": 1}, "nodes": {"n": {"steps": [{"calls": {}}]}}})
        report = self.error("state", "import", "bad.json", *STORE)
        self.assertIn("bad.json: error: the state's nodes.n.steps[0].calls must be a list", report)
        self.assertEqual(list(self.work.glob("*.db")), [])

    def test_wrong_usage(self) -> None:
        for words, complaint in [
            (("render", "-", "--db", "store.db"), "go together"),
            (("render", "-", "--conversation", "one"), "go together"),
            (("render", "-", *STORE, "--state", "s.json"), "do not go together"),
            (("render", "-", "--db", "store.db", "--conversation", ""), "cannot be empty"),
            (("state", "export"), "needs --db"),
            (("state", "import", *STORE), "import FILE"),
        ]:
            self.assertIn(complaint, self.error(*words, status=2))
        self.assertEqual(list(self.work.iterdir()), [])

    def test_backup(self) -> None:
        self.assertIn("cannot open store.db", self.error("state", "backup", "copy.db", *STORE))
        for number in (1, 2):
            self.load({"task": {"n": number}}, OTHER)
            self.call("state", "backup", "copy.db", "--db", "store.db")
            copy = self.export(("--db", "copy.db", "--conversation", "two"))
            self.assertEqual(copy, {"task": {"n": number}})
        self.assertIn("itself", self.error("state", "backup", "./store.db", *STORE))
        notes = self.write("notes.txt", "not a store")
        self.error("state", "backup", "notes.txt", *STORE)
        self.assertEqual(notes.read_text(), "not a store")


class Isolation(StoreTest):
    def test_conversations_share_only_the_stores_part(self) -> None:
        shared = {
            "system": {"s": 1},
            "prompts": {"p": "x"},
            "documents": [{"id": "d"}],
            "agents": [{"id": "a"}],
        }
        own = {"task": {"t": 1}, "project": {"p": 1}, "talks": [{"id": "1", "from_role": "a"}]}
        self.load(shared | own)
        self.assertEqual(self.export(), shared | own)
        self.assertEqual(self.export(OTHER), shared)
        self.assertEqual(self.render("{{ sys.chat_room.get_talks('a') }}", where=OTHER), "[]")

    def test_projects(self) -> None:
        self.load({"project": {"p": "alone"}})
        self.assertEqual(self.export((*OTHER, "--project", "one")), {})
        self.load({"project": {"p": "shared"}, "task": {"t": 1}}, (*STORE, "--project", "team"))
        self.assertEqual(self.export((*OTHER, "--project", "team")), {"project": {"p": "shared"}})
        self.assertEqual(self.export((*STORE, "--project", "team"))["project"], {"p": "shared"})
        self.assertEqual(self.export()["project"], {"p": "alone"})


class Refusal(StoreTest):
    def assert_refused(self, complaint: str) -> None:
        def contents() -> dict[str, bytes]:
            files = (path for path in self.work.iterdir() if not path.name.endswith("-shm"))
            return {path.name: path.read_bytes() for path in files}

        before = contents()
        self.assertIn(complaint, self.error("render", "-", *STORE, "--input", "x"))
        self.assertEqual(contents(), before)

    def change(self, script: str, name: str = "store.db") -> None:
        with closing(sqlite3.connect(self.work / name)) as database:
            database.executescript(script)

    def test_other_files(self) -> None:
        for content in ["x", "{}", "some notes\n" * 1000]:
            self.write("store.db", content)
            self.assert_refused("store.db is not a Cantrip store")

    def test_other_databases(self) -> None:
        for script in ["CREATE TABLE entries(x)", "PRAGMA journal_mode = WAL"]:
            self.change(script)
            self.assert_refused("not a Cantrip store")

    def test_another_database_with_a_log_left_behind(self) -> None:
        with closing(sqlite3.connect(self.work / "live.db")) as database:
            database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t(x)")
            for ending in ("", "-wal"):
                shutil.copy(self.work / f"live.db{ending}", self.work / f"store.db{ending}")
        self.assert_refused("not a Cantrip store")

    def test_a_newer_store(self) -> None:
        self.load({})
        self.change("PRAGMA user_version = 1000")
        self.assert_refused("newer Cantrip")

    def test_a_path_is_only_a_path(self) -> None:
        for name in (":memory:", "file:x?mode=memory"):
            self.load({"plan": "p"}, ("--db", name, "--conversation", "one"))
            self.assertTrue((self.work / name).exists())


class Commits(StoreTest):
    REPLY = 'hi<set:task.x>1</set:task.x>command=|<|notify(message="m")|>|'

    def test_a_retry_gives_the_first_result(self) -> None:
        words = ("reply", "--run-id", "r", "--input", "go")
        first = self.result(*words, *STORE, stdin=self.REPLY)
        state = self.export()
        self.assertEqual(self.result(*words, *STORE, stdin="something else"), first)
        self.assertEqual(self.export(), state)
        self.assertEqual(self.output(*words, *OTHER, stdin="its own"), "its own")

    def test_what_fails_or_is_dry_commits_nothing(self) -> None:
        words = ("render", "-", "--stage", "output", "--run-id", "r", "--input", "go", *STORE)
        self.error(*words, stdin=self.REPLY + "{{ 1 // 0 }}")
        events = self.result(*words, "--dry-run", stdin=self.REPLY)["events"]
        self.assertIn("message", [event["type"] for event in events])
        self.assertEqual(self.export(), {})
        self.assertEqual(self.output(*words, stdin="third"), "third")

    def test_an_input_starts_a_turn(self) -> None:
        self.load({"next": ["a"], "terminated": True, "nodes": {"a": {"steps": [{"think": "t"}]}}})
        self.render("", "--node", "b", "--input", "go")
        self.assertEqual(
            self.export(),
            {
                "next": [],
                "terminated": False,
                "input": {"user_input": "go"},
                "transcript": [{"role": "user", "content": "go", "node": "b"}],
                "nodes": {
                    "a": {"steps": []},
                    "start": {"outputs": ["go"]},
                    "b": {"inputs": ["go"]},
                },
            },
        )

    def test_parallel_writers_make_the_file_and_lose_nothing(self) -> None:
        def write(number: int) -> str:
            reply = (
                f'{number}command=|<|notify(message="{number}")|>|'
                f'<set:task.v{number}>x</set:task.v{number}><rag category="c">n{number}</rag>'
            )
            return self.output("reply", *STORE, "--allow", "publish", stdin=reply)

        numbers = range(1, 33)
        with ThreadPoolExecutor(16) as pool:
            outputs = list(pool.map(write, numbers))
        state = self.export()
        ids = [str(number) for number in numbers]
        self.assertEqual([talk["id"] for talk in state["talks"]], ids)
        self.assertEqual([document["id"] for document in state["documents"]], ids)
        self.assertCountEqual([talk["message"] for talk in state["talks"]], ids)
        self.assertCountEqual(state["nodes"]["main"]["outputs"], outputs)
        self.assertEqual(len(state["task"]), len(numbers))

    def test_parallel_results_answer_a_call_each(self) -> None:
        self.load({"nodes": {"main": {"steps": [{"calls": [{"name": "look"}] * 24}]}}})
        with ThreadPoolExecutor(12) as pool:
            list(pool.map(lambda n: self.call("result", "look", str(n), *STORE), range(24)))
        calls = self.export()["nodes"]["main"]["steps"][0]["calls"]
        self.assertCountEqual([call.get("result") for call in calls], range(24))

    def test_a_stream_holds_no_lock(self) -> None:
        with subprocess.Popen(
            [PROGRAM, "reply", "--stream", *STORE],
            cwd=self.work,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as stream:
            assert stream.stdin and stream.stdout
            stream.stdin.write(b'command=|<|notify(message="slow")|>| shown \n')
            stream.stdin.flush()
            stream.stdout.readline()
            self.call("reply", *STORE, stdin='command=|<|notify(message="quick")|>|')
            stream.communicate()
        talks = [(talk["id"], talk["message"]) for talk in self.export()["talks"]]
        self.assertEqual(talks, [("1", "quick"), ("2", "slow")])

    def test_a_killed_writer_leaves_all_or_nothing(self) -> None:
        self.write(
            "run.jinja",
            (
                "{% for i in range(300) %}command=|<|notify(message={{ i }})|>|{% endfor %}"
                "<set:task.last>{{ n }}</set:task.last>{{ n }}"
            ),
        )
        command = [PROGRAM, "render", "run.jinja", "--stage", "output", *STORE, "-D"]
        start = time.monotonic()
        self.call(*command[1:], "n=timed")
        duration = time.monotonic() - start
        moments = random.Random(1)
        for number in range(60):
            if number % 10 == 0:
                (self.work / "store.db").unlink(missing_ok=True)
            with subprocess.Popen(
                [*command, f"n={number}"], cwd=self.work, stdout=subprocess.DEVNULL
            ) as writer:
                time.sleep(moments.uniform(0, duration * 1.2))
                writer.kill()
            state = self.export() if (self.work / "store.db").exists() else {}
            outputs = state["nodes"]["main"]["outputs"] if state else [None]
            self.assertEqual(len(state.get("talks", [])), 300 * len(outputs) if state else 0)
            self.assertEqual(state.get("task", {}).get("last"), outputs[-1])


class Reading(StoreTest):
    """SQLite's own instructions count as steps, so the limit on steps measures rows read."""

    def fill(self, size: int) -> tuple[str, ...]:
        where = ("--db", f"{size}.db", "--conversation", "one")
        talks = [{"from_role": "a", "to_role": "b", "message": n} for n in range(size)]
        talks[0] |= {"from_role": "rare", "to_role": "seldom"}
        self.load(
            {
                "talks": talks,
                "nodes": {"n": {"outputs": list(range(size))}},
                "files": {f"{n}.md": {"summary": "", "content": "text"} for n in range(size)},
                "documents": [{"id": str(n), "content": f"word{n}"} for n in range(size)],
            },
            where,
        )
        return where

    def least_steps(self, template: str, where: tuple[str, ...]) -> int:
        low, high = 0, 1 << 15
        while high - low > 128:
            middle = (low + high) // 2
            done = subprocess.run(
                [PROGRAM, "render", "-", "--stage", "output", "--max-steps", str(middle), *where],
                cwd=self.work,
                input=template.encode(),
                capture_output=True,
            )
            low, high = (middle, high) if done.returncode else (low, middle)
        return high

    def test_the_cost_does_not_grow_with_the_store(self) -> None:
        small, large = self.fill(100), self.fill(20000)
        for template, expected in [
            ("{{ sys.chat_room.get_talks().message.last(1) }}", "[19999]"),
            ("{{ sys.chat_room.get_talks('a', 'b', 1).message }}", "[19999]"),
            ("{{ sys.chat_room.get_talks('rare')[-1].message }}", "0"),
            ("{{ sys.chat_room.get_talks('', 'seldom') | length }}", "1"),
            ("{{ role.n.output }} {{ role.n.round }}", "19999 20000"),
            ("{{ sys.file('7.md') }} {{ sys.get_documents_text('7') }}", "text word7"),
            ("{{ sys.search_documents('word7').id }}", '["7"]'),
            ('command=|<|notify(message="m")|>|', ""),
        ]:
            with self.subTest(template):
                steps = str(self.least_steps(template, small) + 1024)
                words = ("--stage", "output", "--max-steps", steps)
                self.assertEqual(self.render(template, *words, where=large), expected)


class History(StoreTest):
    def setUp(self) -> None:
        super().setUp()
        self.render("", "--input", "Hi")
        self.before_reply = self.export()
        self.call("reply", *STORE, stdin="Hello<set:project.p>1</set:project.p>")

    def contents(self) -> list[str]:
        return [message["content"] for message in self.export().get("transcript", [])]

    def test_undo(self) -> None:
        report = self.output("state", "undo", *STORE)
        self.assertEqual(json.loads(report)["name"], "project.p")
        self.assertEqual(self.export(), self.before_reply | {"project": {"p": "1"}})
        self.assertIn("--turn takes back its input", self.error("state", "undo", *STORE))
        self.assertEqual(self.output("state", "undo", "--turn", *STORE), "")
        self.assertEqual(self.contents(), [])

    def test_compact(self) -> None:
        self.write("summary.txt", "\ufeffOne.\r\nTwo.\r\n\r\n")
        self.call("state", "compact", "summary.txt", "--before", "1", *STORE)
        self.assertEqual(self.contents(), ["One.\nTwo.", "Hello"])
        self.call("state", "compact", "--before", "2", *STORE, stdin="All.\n")
        self.assertEqual(self.contents(), ["All."])

    def test_wrong_usage(self) -> None:
        before = self.export()
        self.write("bad.txt", b"\xff")
        for words, status, complaint in [
            (("compact", *STORE), 2, "--before"),
            (("export", "--turn", *STORE), 2, "--turn"),
            (("compact", "--before", "3", *STORE), 1, "the transcript has 2"),
            (("compact", "bad.txt", "--before", "1", *STORE), 1, "bad.txt"),
            (("undo", *OTHER), 1, "no reply to take back"),
            (("undo", "--db", "typo.db", "--conversation", "one"), 1, "typo.db"),
        ]:
            self.assertIn(complaint, self.error("state", *words, status=status, stdin="s"))
        self.assertEqual(self.export(), before)
        self.assertEqual(self.output("state", "list", *STORE[:2]), '{"id":"one"}\n')
        self.assertFalse((self.work / "typo.db").exists())


class EarlierVersions(StoreTest):
    """Each file in stores/ was made by the version that it names, and is never made again."""

    def test_version_1(self) -> None:
        stores = PROJECT / "tests" / "stores"
        shutil.copy(stores / "version-1.db", self.work / "store.db")
        where = (*STORE, "--project", "team")
        expected = (stores / "version-1.json").read_text(encoding="utf-8")
        self.assertEqual(self.output("state", "export", *where), expected)
        self.assertEqual(self.export(OTHER)["project"], {"own": True})
        retry = ("reply", "--run-id", "first", "--node", "writer", *where)
        self.assertEqual(self.output(*retry, stdin="again"), "已完成")
        self.assertEqual(self.render("a prompt", "--run-id", "first", where=where), "a prompt")
        template = (
            "command=|<|notify(message='new')|>|{{ sys.chat_room.get_talks('writer', 'human').id }}"
            "{{ sys.search_documents('电路').id }}{{ sys.get_documents_text('faq') }}"
        )
        found = self.render(template, "--stage", "output", "--node", "writer", where=where)
        self.assertEqual(found, '["2","3"]["manual"]Returns take a week.')

    def test_version_2(self) -> None:
        stores = PROJECT / "tests" / "stores"
        shutil.copy(stores / "version-2.db", self.work / "store.db")
        where = (*STORE, "--project", "team", "--node", "writer")
        expected = (stores / "version-2.json").read_text(encoding="utf-8")
        self.assertEqual(self.output("state", "export", *where[:6]), expected)
        self.assertEqual(self.export(OTHER)["project"], {"own": True})
        self.assertEqual(self.output("reply", "--run-id", "first", *where, stdin="again"), "已完成")
        found = self.render("{{ sys.search_documents('电路').id }}", where=where)
        self.assertEqual(found, '["manual"]')
        self.assertIn("no reply to take back", self.error("state", "undo", *where[:6]))
        self.call("result", "weather", "4", "--id", "open", *where)
        self.assertEqual(self.export()["transcript"][-1]["content"], "4")
        before = self.export()
        self.render("", "--input", "More", where=where)
        self.call("reply", *where, stdin="command=|<|notify(message='new')|>|")
        self.call("state", "undo", "--turn", *where[:6])
        self.assertEqual(self.export(), before)


if __name__ == "__main__":
    unittest.main()
