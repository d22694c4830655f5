"""Every number of PowerCore's manual is in the table of spells, and some test casts each spell."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from support import PROJECT, CantripTest

NUMBERS = """
1.1 1.2 1.3  2.1 2.2 2.3  3.1 3.2 3.3  4.1 4.2 4.3
5.1 5.2 5.3 5.4 5.5 5.6 5.7 5.8 5.9 5.10 5.11 5.12 5.13 5.14
6.1 6.2 6.3 6.4 6.5 6.6  7.1  8.1
9.1 9.2 9.3 9.4 9.5 9.6 9.7 9.8 9.9 9.10 9.11 9.12 9.13 9.14 9.15 9.16 9.17
10.1 10.2 10.3  11.1 11.2 11.3 11.4  12.1 12.2  13.1 13.2  14.1 14.2 14.3 14.4
15.1 15.2 15.3 15.4 15.5  16.1 16.2 16.3  17.1 17.2 17.3 17.4  18.1 18.2 18.3  19.1 19.2
20.1 20.2 20.3 20.4  21.1 21.2  22.1 22.2 22.3 22.4 22.5 22.6 22.7 22.8 22.9 22.10 22.11
""".split()

# These are not cast, so they have no row of their own. The reference explains them above its table.
WITHOUT_ROWS = {"3.3": "__no_escaping__", "18.1": "AIPOWER:", "22.5": "<llmbset:"}


class Row(NamedTuple):
    numbers: list[str]
    spelling: str
    where: str


def pattern_of(spelling: str) -> str:
    """How a use of the spell starts."""
    start = re.split(r"[ …]|>(?=.)", spelling.lstrip("` "))[0].removesuffix(">")
    start = "```" + start if spelling.startswith("``") else start
    pattern = re.escape(start).replace("NAME", r"[^\s<>{}]+")
    return pattern + r"[\s/>\\]" if start.startswith("<") else pattern


def sources() -> Iterator[tuple[str, str]]:
    """The text of each test that should succeed, and where its spells run: T, O or both."""
    for path in (PROJECT / "tests/cases").glob("*.yaml"):
        for case in yaml.load(path.read_bytes(), yaml.CSafeLoader):
            is_agent = {"state", "stage", "reply"} & set(case) and "dialect" not in case
            if {"error", "status"} & set(case):
                continue
            if "reply" in case:
                yield case["reply"], "O"
            elif is_agent or case.get("dialect") in ("agent", "spell"):
                yield case["template"], "T O" if case.get("stage") == "output" else "T"
    for path in (PROJECT / "tests").glob("*.py"):
        if path.name not in (Path(__file__).name, "reference.py"):
            yield path.read_text(), "T O"


class ManualNumbers(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.page = self.output("reference")
        found = re.findall(r"^\| ([0-9][0-9., ]*) \| (`.*?) \| ([TO ]+) \|", self.page, re.M)
        self.rows = [Row(numbers.split(", "), *rest) for numbers, *rest in found]

    def test_the_reference_has_each_number_and_no_other(self) -> None:
        listed = {number for row in self.rows for number in row.numbers}
        self.assertEqual(listed | WITHOUT_ROWS.keys(), set(NUMBERS))
        for number, spelling in WITHOUT_ROWS.items():
            self.assertIn(f"({number})", self.page)
            self.assertIn(spelling, self.page)

    def test_some_test_casts_each_spell(self) -> None:
        tests = list(sources())
        wanted = {pattern_of(row.spelling.rstrip("`")): row.where for row in self.rows}
        wanted.update((spelling, "T O") for spelling in WITHOUT_ROWS.values())
        uncast = [
            pattern
            for pattern, where in wanted.items()
            if not any(
                set(where.split()) & set(place.split()) and re.search(pattern, text)
                for text, place in tests
            )
        ]
        self.assertFalse(uncast)


if __name__ == "__main__":
    unittest.main()
