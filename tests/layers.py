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
    "ext/chat": "cantrip runtime",
    "ext/agent": "cantrip runtime grammar vm compiler stdlib engine ext/chat",
    "ext/host": "cantrip",
    "cli": "cantrip",
    "bindings/python": "cantrip",
}


def folder_of(header: str) -> str:
    if header.startswith("cantrip"):
        return "cantrip"
    return next(folder for folder in MAY_INCLUDE if header.startswith(folder + "/"))


class Layers(unittest.TestCase):
    def test_includes_point_downwards(self) -> None:
        for folder, allowed in MAY_INCLUDE.items():
            sources = [
                p for p in (PROJECT / folder).rglob("*") if p.suffix in (".c", ".h", ".re", ".y")
            ]
            self.assertTrue(sources, folder)
            for source in sources:
                names = re.findall(r'#include "(.*)"', source.read_text("utf-8"))
                used = {folder_of(name) for name in names if "/" in name or "cantrip" in name}
                self.assertLessEqual(used, {folder, *allowed.split()}, source)


if __name__ == "__main__":
    unittest.main()
