"""No command destroys what it was given, and one that only reads a store leaves it as it was."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import time
import unittest
from pathlib import Path

from support import PROGRAM, PROJECT, CantripTest

STORE = ("--db", "s.db", "--conversation", "one")
NOBODY = 65534


class FilesTest(CantripTest):
    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.work.rglob("*") if path.is_file()}


class Overwriting(FilesTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("p/t.jinja", "Hello {% include 'part' %}")
        self.write("p/part", "{{ name }}")
        self.write("d.json", '{"name": "Ada"}')
        self.write("state.json", {"task": {}})
        self.write("tools.json", "[]")
        self.write("talk.json", '[{"role": "user", "content": "Hi"}]')
        self.write("m/tokenizer_config.json", {"chat_template": "x"})
        self.write("m/tokenizer.json", {"added_tokens": []})
        self.write("root/documents/a.txt", "text")
        self.write("reads.jinja", "<read_file>a.txt</read_file>")
        self.write("layer/10-a.md", "fragment")
        self.write("handler.sh", "echo 1")
        self.call("compile", "p", "-o", "p.ctb")
        self.call("encrypt", "--new-key", "key")
        self.call("reply", *STORE, stdin="kept")

    def test_no_input_is_an_output_by_any_name(self) -> None:
        commands = {
            "render p/t.jinja d.json": "p/t.jinja p/part d.json key",
            "render p/t.jinja --state state.json --tools tools.json": "state.json tools.json",
            "render t.jinja --bundle p.ctb": "p.ctb",
            "render reads.jinja --root root": "root/documents/a.txt",
            "render p/t.jinja --input Hi --db s.db --conversation one": "s.db p/part",
            "reply d.json --handler f=handler.sh": "d.json handler.sh",
            "batch p/t.jinja d.json": "d.json p/t.jinja p/part",
            "bench p/t.jinja --rows d.json --seconds 0.001": "d.json",
            "chat m talk.json": "talk.json m/tokenizer.json m/tokenizer_config.json",
            "compile p": "p/t.jinja p/part",
            "check p": "p/part",
            "disasm p.ctb": "p.ctb",
            "encrypt p/part": "p/part key",
            "compose --builtin layer": "layer/10-a.md",
            "state export --db s.db --conversation one": "s.db",
            "state list --db s.db": "s.db",
        }
        before = self.contents()
        for command, inputs in commands.items():
            for name in inputs.split():
                (self.work / "soft").symlink_to(name)
                os.link(self.work / name, self.work / "hard")
                for output in [name, f"./m/../{name}", "soft", "hard"]:
                    with self.subTest(command=command, input=name, output=output):
                        words = [*command.split(), "-o", output]
                        self.call(*words, status=1, env={"CANTRIP_KEY_FILE": "key"})
                (self.work / "soft").unlink()
                (self.work / "hard").unlink()
                self.assertEqual(self.contents(), before, command)

    def test_files_of_the_store_that_are_not_there_yet(self) -> None:
        (self.work / "link").symlink_to("s.db-wal")
        before = self.contents()
        for name in ["s.db-wal", "s.db-shm", "s.db-journal", "link"]:
            self.assertIn("of the store", self.error("render", "p/part", *STORE, "-o", name))
            self.error("state", "backup", name, "--db", "s.db")
        self.error("render", "p/part", "--db=new.db", "--conversation=c", "-o", "./new.db")
        self.assertEqual(self.contents(), before)

    def test_the_other_outputs(self) -> None:
        self.write("page.html", "{{ name }}")
        before = self.contents()
        self.assertIn(".html", self.error("render", "--trace", "p/part", "d.json", status=2))
        self.error("render", "page.html", "--trace", "page.html")
        self.error("render", "p/part", "--trace", "new.html", "-o", "new.html")
        self.error("compile", "p", "-o", "p.ctb", "--depfile", "p/part")
        self.assertEqual(self.contents(), before)

    def test_redirections(self) -> None:
        before = self.contents()
        with open(self.work / "d.json") as data, open(self.work / "d.json", "a") as end:
            words = [PROGRAM, "render", "p/part", "-", "-o", "d.json"]
            read = subprocess.run(words, cwd=self.work, stdin=data, stderr=subprocess.PIPE)
            words = [PROGRAM, "batch", "p/part", "d.json"]
            added = subprocess.run(words, cwd=self.work, stdout=end, stderr=subprocess.PIPE)
        self.assertEqual((read.returncode, added.returncode, self.contents()), (1, 1, before))

    def test_an_earlier_output_is_replaced(self) -> None:
        for _ in range(2):
            self.call("render", "p/t.jinja", "d.json", "-o", "out", "--trace", "out.html")
            self.call("compile", "p", "-o", "p/bundle", "--depfile", "p/rules")
        self.assertEqual((self.work / "out").read_text(), "Hello Ada")

    def test_a_run_cannot_open_its_store(self) -> None:
        self.write("includes.jinja", "{% include 's.db-shm' %}")
        for words in [("includes.jinja",), ("p/part", "s.db"), ("s.db-wal",)]:
            self.assertIn("belongs to a store", self.error("render", *words, *STORE))
        where = ("--db=root/documents/a.db", "--conversation=c", "--root=root")
        self.assertIn(
            "belongs to a store",
            self.error("render", "-", *where, stdin="<read_file>a.db</read_file>"),
        )


class Signals(FilesTest):
    def test_no_temporary_file_stays(self) -> None:
        self.write("t.jinja", "{{ a }}")
        self.write("out", "old")
        before = self.contents()
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1]:
            with subprocess.Popen(
                [PROGRAM, "batch", "t.jinja", "-", "-o", "out"],
                cwd=self.work,
                stdin=subprocess.PIPE,
                bufsize=0,
                preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
            ) as batch:
                assert batch.stdin
                batch.stdin.write(b'{"a": 1}\n')
                while not list(self.work.glob("*.tmp")) and batch.poll() is None:
                    time.sleep(0.005)
                batch.send_signal(number)
                self.assertEqual(batch.wait(), -number)
            self.assertEqual(self.contents(), before)


class Reading(FilesTest):
    def copy_first_format(self) -> None:
        shutil.copy(PROJECT / "tests/stores/version-1.db", self.work / "s.db")

    def read_all(self, user: int | None = None) -> list[str]:
        """What each command that only reads prints."""
        search = "{{ sys.search_documents('return').id }} {{ sys.task }}"
        # Another user may not be able to reach the program by its path.
        with open(PROGRAM, "rb") as program:
            return [
                subprocess.run(
                    [f"/dev/fd/{program.fileno()}", *words],
                    cwd=self.work,
                    input=search,
                    user=user,
                    pass_fds=[program.fileno()],
                    stdout=subprocess.PIPE,
                    encoding="utf-8",
                    check=True,
                ).stdout
                for words in [
                    ("state", "export", *STORE),
                    ("state", "list", "--db", "s.db"),
                    ("render", "-", "--dry-run", "--input", "Hi", *STORE),
                ]
            ]

    def test_an_old_format_reads_as_it_will_once_upgraded(self) -> None:
        self.copy_first_format()
        before, read = self.contents(), self.read_all()
        self.assertEqual(self.contents(), before)
        self.call("state", "backup", "b.db", "--db", "s.db")
        self.assertEqual((self.work / "s.db").read_bytes(), before[self.work / "s.db"])
        with contextlib.closing(sqlite3.connect(self.work / "b.db")) as backup:
            self.assertEqual(backup.execute("PRAGMA user_version").fetchone(), (1,))
        self.call("state", "import", "-", *STORE, stdin="{}")
        self.assertNotEqual((self.work / "s.db").read_bytes(), before[self.work / "s.db"])
        self.assertEqual(self.read_all(), read)

    def check_read_only(self) -> None:
        before = self.contents()
        copy = self.work / "copy"
        copy.mkdir()
        for path in before:
            shutil.copy(path, copy)
        expected = self.output("state", "export", "--db=copy/s.db", "--conversation=one")
        shutil.rmtree(copy)
        for file_mode, folder_mode in [(0o444, 0o555), (0o444, 0o777), (0o666, 0o555)]:
            for path in before:
                path.chmod(file_mode)
            self.work.chmod(folder_mode)
            self.assertEqual(self.read_all(NOBODY if os.getuid() == 0 else None)[0], expected)
            self.assertEqual(self.contents(), before)
        self.work.chmod(0o700)

    def test_a_read_only_store_in_each_format(self) -> None:
        self.copy_first_format()
        self.check_read_only()
        self.call("reply", *STORE, stdin="upgraded")
        self.check_read_only()

    def test_a_read_only_copy_with_commits_in_its_log(self) -> None:
        where = ("--db=live.db", "--conversation=one")
        self.call("reply", *where, stdin="first")
        with contextlib.closing(sqlite3.connect(self.work / "live.db")) as other:
            other.execute("SELECT * FROM entries").fetchall()
            self.call("reply", *where, stdin="second")
            subprocess.run("cp live.db s.db; cp live.db-wal s.db-wal", shell=True, cwd=self.work)
        (self.work / "live.db").unlink()
        self.check_read_only()
        self.assertIn("second", self.output("state", "export", *STORE))

    def test_a_store_that_is_not_there(self) -> None:
        for words in [("export", *STORE), ("list", "--db=s.db"), ("backup", "b.db", "--db=s.db")]:
            self.assertIn("s.db", self.error("state", *words))
        template = "{{ sys.transcript()[0].content }}"
        dry = self.output("render", "-", "--dry-run", "--input=Hi", *STORE, stdin=template)
        self.assertEqual((dry, self.contents()), ("Hi", {}))

    def test_an_empty_store_does_not_replace_a_backup(self) -> None:
        self.call("reply", *STORE, stdin="kept")
        (self.work / "s.db").chmod(0o600)
        self.call("state", "backup", "b.db", "--db=s.db")
        self.assertEqual((self.work / "b.db").stat().st_mode & 0o777, 0o600)
        self.call("state", "import", "-", "--db=typo.db", "--conversation=c", stdin="{}")
        self.assertIn("is empty", self.error("state", "backup", "b.db", "--db=typo.db"))
        self.assertEqual(json.loads(self.output("state", "list", "--db=b.db")), {"id": "one"})


class Erasing(FilesTest):
    def test_the_next_run_after_an_earlier_reader_finishes_it(self) -> None:
        self.call("reply", *STORE, stdin="PRIVATE-WORDS")
        with contextlib.closing(sqlite3.connect(self.work / "s.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM entries").fetchall()
            self.call("state", "delete", *STORE)
            reader.rollback()
            self.call("render", "-", "--db=s.db", "--conversation=other", stdin="{{ sys.task }}")
            # Another process must look, or this one would lose its locks.
            search = subprocess.run(["grep", "-r", "PRIVATE-WORDS", self.work])
            self.assertEqual(search.returncode, 1)
            self.assertNotIn(("erasing",), reader.execute("SELECT key FROM entries").fetchall())


if __name__ == "__main__":
    unittest.main()
