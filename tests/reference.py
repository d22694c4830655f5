"""docs/reference.md is what `cantrip reference` prints."""

import re
import unittest

from support import PROJECT, CantripTest


class Reference(CantripTest):
    def test_the_page_is_current(self) -> None:
        self.assertEqual(
            (PROJECT / "docs/reference.md").read_text(encoding="utf-8"),
            self.output("reference"),
            "run `build/cantrip reference -o docs/reference.md`",
        )

    def test_every_row_fills_its_table_and_has_a_summary(self) -> None:
        tables = re.findall(r"(?m)(?:^\|.*\n)+", self.output("reference"))
        self.assertEqual(len(tables), 9)
        for table in tables:
            head, _, *rows = (re.split(r"(?<!\\)\|", line) for line in table.splitlines())
            for cells in rows:
                self.assertEqual(len(cells), len(head), cells)
                self.assertTrue(cells[1].strip() and cells[-2].strip(), cells)

    def test_the_compilers_own_rows_are_left_out(self) -> None:
        self.assertNotIn("| `{{", self.output("reference"))


if __name__ == "__main__":
    unittest.main()
