"""A store's files: nothing else in the process opens them, and reading changes nothing."""

import os
import shutil
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

import cantrip
import cantrip.jinja

FIRST_FORMAT = Path(__file__).resolve().parents[3] / "tests/stores/version-1.db"


class StoreFiles(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "s.db"

    def test_no_loader_opens_them(self) -> None:
        store = cantrip.Store(self.path)
        cantrip.Conversation(store=store, id="c").reply("kept")
        os.link(self.path, self.folder / "link")
        own = cantrip.Environment(loader=cantrip.FileSystemLoader(self.folder))
        jinja = cantrip.jinja.Environment(loader=cantrip.jinja.FileSystemLoader(self.folder))
        readers: list[Callable[[str], object]] = [
            own.get_template,
            lambda name: own.bundle([name]),
            jinja.get_template,
            lambda name: cantrip.BundleLoader(self.folder / name),
            lambda name: cantrip.ChatTemplate(self.folder / name),
        ]
        for read in readers:
            for name in ["s.db", "s.db-shm", "s.db-wal", "link"]:
                with self.assertRaisesRegex(Exception, "belongs to a store"):
                    read(name)

    def test_reading_neither_makes_nor_upgrades_one(self) -> None:
        def read() -> list[str]:
            store = cantrip.Store(self.path)
            cantrip.Conversation(store=store, id="one").export()
            cantrip.Conversation(store=store, id="one", dry_run=True).reply("<set:task.a>1</set>")
            return store.conversations()

        self.assertEqual(read(), [])
        with self.assertRaises(cantrip.StoreError):
            cantrip.Store(self.path).backup(self.folder / "b.db")
        self.assertEqual(list(self.folder.iterdir()), [])
        shutil.copy(FIRST_FORMAT, self.path)
        self.assertIn("one", read())
        cantrip.Store(self.path).backup(self.folder / "b.db")
        self.assertEqual(self.path.read_bytes(), FIRST_FORMAT.read_bytes())
