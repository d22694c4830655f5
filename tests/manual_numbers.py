"""Every number of PowerCore's manual is in the table of spells, and each spell runs."""

import re
import unittest
from typing import NamedTuple

import docx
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


# What stands for each `…` of an attribute, by its name.
ATTRIBUTES = {
    "var": "task.a",
    "lang": "python",
    "freshness": "one_day",
    "count": "1",
    "id": "1",
    "privacy": "Public",
    "allowed_phones": "15500001111",
    "filename": "a.txt",
    "from": "a.txt",
    "to": "b.txt",
}
STATE = {
    "agent": "A",
    "plan": "P",
    "user": {"tel": "15500001111"},
    "task": {"a": 1},
    "project": {"a": 1},
    "system": {"a": 1},
    "uploads": ["a.docx", "a.png"],
    "nodes": {"a": {"outputs": ["o"], "inputs": ["i"]}},
    "agents": [{"id": "1", "name": "B", "privacy": "Public", "prompt": "p"}],
}
LOCATION = "<outbset:task.DOC_location>a.txt</outbset:task.DOC_location>"
DECK = '<ppt_merge><slide><svg xmlns="http://www.w3.org/2000/svg"/></slide></ppt_merge>'
# Uses that cannot be made from a row's spelling.
USES = {
    "<select": '<skills><select groups="a" /></skills>',
    "<slide>": DECK,
    "<ppt_merge>": DECK,
    "<create_agent>": '<create_agent>{"name": "C"}</create_agent>',
    "<creat_agent>": '<creat_agent>{"name": "C"}</creat_agent>',
    "<save_file>": "<save_file>a.txt</save_file>text",
    "<append_to_dir_safe": '<append_to_dir_safe dir="a/a.txt">a</append_to_dir_safe>',
    "<save_to_skill": '<save_to_skill dir="a/a.txt">a</save_to_skill>',
    "<docx_img_to_mydir": '<docx_img_to_mydir file="a.docx" />',
    "<read_img": '<read_img file="a.png" />',
    "<get_group_dirs": '<get_group_dirs dir="a.txt" />',
    "<outbset:task.DOC_comment": LOCATION
    + "<outbset:task.DOC_comment>b</outbset:task.DOC_comment>",
    "<outbset:task.DOC_content": LOCATION
    + "<outbset:task.DOC_content>b</outbset:task.DOC_content>",
    "<show_my_img": '<show_my_img name="a.png" />',
    "<show_file": '<show_file name="a.txt" />',
    "<skills ": '<skills names="a" />',
    "<ppt_download": DECK + '<ppt_download filename="a.pptx" />',
    "``": "```mermaid\na\n```",
}


def use_of(spelling: str) -> str:
    for start, use in USES.items():
        if spelling.removeprefix("`").startswith(start) or spelling.startswith(start):
            return use
    use = re.sub(r"(?<!\[)\[([^][]+)\](?!\])", r"\1", spelling.strip("` "))
    use = re.sub(r'(\w+)="…"', lambda found: f'{found[1]}="{ATTRIBUTES.get(found[1], "a")}"', use)
    return use.replace("NAME", "a").replace("…", "a.txt")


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

    def test_each_spell_runs(self) -> None:
        """It must succeed, and leave its source out of some view."""
        self.write("state.json", STATE)
        for folder in ("documents", "documents/15500001111", "skills/skills", "uploads"):
            for name in ("a.txt", "a/a.txt"):
                self.write(f"root/{folder}/{name}", "a: 15500001111")
            self.write(f"root/{folder}/a.png", (PROJECT / "docs/trace.png").read_bytes())
        document = docx.Document()
        document.add_paragraph("a.txt")
        document.save(self.work / "root/uploads/a.docx")
        options = [
            "--state=state.json",
            "--root=root",
            "--dry-run",
            "--handler=gen_pcb_layout=cat",
            "--allow=write,delete,publish,exec,net,agents",
        ]
        for row in self.rows:
            use = use_of(row.spelling)
            for stage in row.where.split():
                with self.subTest(use=use, stage=stage):
                    result = self.result(
                        *(["render", "-"] if stage == "T" else ["reply"]), *options, stdin=use
                    )
                    own = use.removeprefix(LOCATION).removeprefix(DECK) or use
                    self.assertFalse(
                        all(own in result[view] for view in ("text", "history", "display"))
                    )


if __name__ == "__main__":
    unittest.main()
