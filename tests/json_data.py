"""Random JSON beside Python's json module: read, and written back in each style."""

import json
import random
import unittest
from typing import Any

from support import CantripTest

PIECES = [*"aab_Z 9<>&'\"\\/\n\t\x00\x1f\x7fé中😀", "name", "user_", "x" * 15]
NUMBERS = [0, -7, 10, 9999, 10000, 10**18, -(10**19), 0.5, -0.0, 1e15, 1e16, 1.5e22, 1e37, 1e-5]
# Each template, and the arguments of json.dumps that give the same text.
STYLES: dict[tuple[str, str], dict[str, Any]] = {
    ("chat", "tojson"): {"ensure_ascii": False},
    ("chat", "tojson(ensure_ascii=true, sort_keys=true)"): {"sort_keys": True},
    ("chat", "tojson(indent=7, separators=(';;;', ''))"): {
        "ensure_ascii": False,
        "indent": 7,
        "separators": (";;;", ""),
    },
    ("jinja", "tojson(indent='\\t ')"): {"sort_keys": True, "indent": "\t "},
}


def text(chance: random.Random) -> str:
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 2, 3, 8])))


def source(chance: random.Random, depth: int) -> str:
    """Some of its mappings repeat a key, and some are large enough for an index."""
    kind, blank = chance.randrange(5 if depth else 3), chance.choice(["", "", " ", "\r\t"])
    if kind < 3:
        value = text(chance) if kind else chance.choice([*NUMBERS, True, False, None])
        return blank + json.dumps(value, ensure_ascii=chance.random() < 0.3) + blank
    count = chance.choice([0, 1, 3, 9, 70] if depth == 2 else [0, 1, 3])
    items = [source(chance, depth - 1) for _ in range(count)]
    if kind == 3:
        return f"[{blank}{','.join(items)}]"
    entries = (f"{blank}{json.dumps(text(chance))}{blank}:{item}" for item in items)
    return f"{{{','.join(entries)}{blank}}}"


class Json(CantripTest):
    def render(self, dialect: str, template: str, values: list[str]) -> list[str]:
        self.write("t", template)
        rows = "".join(f'{{"value": {value}}}\n' for value in values)
        lines = self.output("batch", f"--dialect={dialect}", "t", "-", stdin=rows)
        return [json.loads(line)["text"] for line in lines.split("\n")[:-1]]

    def test_round_trips(self) -> None:
        chance = random.Random(21)
        values = [source(chance, chance.choice([2, 2, 12])) for _ in range(600)]
        for (dialect, call), arguments in STYLES.items():
            for value, ours in zip(
                values, self.render(dialect, f"{{{{ value | {call} }}}}", values), strict=True
            ):
                wanted = json.dumps(json.loads(value), **arguments)
                for sign in "<>&'" if dialect == "jinja" else "":
                    wanted = wanted.replace(sign, f"\\u{ord(sign):04x}")
                self.assertEqual(ours, wanted)
        printed = self.render("jinja", "{{ [value] }}", values)
        self.assertEqual(printed, [repr([json.loads(value)]) for value in values])

    def test_a_bad_byte_is_found_wherever_it_is(self) -> None:
        self.write("t", "")
        for data, column in [
            (b'{"a": "\xff"}', 8),
            (b'{"a": "\\u4e2d\xe4"}', 14),
            (b'{"a": "\xe4\xb8\xad", "\xc0": 1}', 13),
            (b'{"a": 1 \x80}', 9),
            (b'{"a": ?, "b": "\xff"}', 16),
        ]:
            self.write("data.json", data)
            self.assertIn(
                f"data.json:1:{column}: error: invalid UTF-8",
                self.error("render", "t", "data.json"),
            )


if __name__ == "__main__":
    unittest.main()
