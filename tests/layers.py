"""Checks that each folder includes only from those below it, as docs/architecture.md draws them."""

import re
import unittest

from support import PROJECT

# `cantrip` stands for the public headers.
MAY_INCLUDE = {
    "runtime": "cantrip",
    "grammar": "runtime",
    "vm": "runtime",
    "stdlib": "runtime",
    "compiler": "runtime grammar vm",
    "engine": "cantrip runtime compiler stdlib vm",
    "chat": "cantrip runtime",
    "agent": "cantrip runtime grammar vm compiler stdlib chat",
    "host": "cantrip",
    "cli": "cantrip",
    "python": "cantrip",
}


class Layers(unittest.TestCase):
    def test_includes_point_downwards(self) -> None:
        for folder, allowed in MAY_INCLUDE.items():
            sources = [
                p for p in (PROJECT / folder).rglob("*") if p.suffix in (".c", ".h", ".re", ".y")
            ]
            self.assertTrue(sources, folder)
            for source in sources:
                names = re.findall(r'#include "(.*)"', source.read_text("utf-8"))
                used = {
                    re.split("[/_.]", name)[0] for name in names if "/" in name or "cantrip" in name
                }
                self.assertLessEqual(used, {folder, *allowed.split()}, source)


if __name__ == "__main__":
    unittest.main()
