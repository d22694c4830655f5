"""The files in tools/editors/, with the programs that read them."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
GRAMMAR = PROJECT / "tools/editors/vscode/cantrip.tmLanguage.json"
PEERS = Path(os.environ["PEERS"])
SOURCE = """\
{% macro 问(name) %}{{ name }}{% endmacro %}
😀 {{ 问('a') | uper }}
{{ 1 | round(2) }}
"""
# Each line has a piece of text, and the innermost scope that the piece must get.
SCOPES = [
    ("{% for a in b %}", "for", "keyword.control"),
    ("{{ a | upper }}", "upper", "support.function.filter"),
    ("{{ {'a': {'b': 1}} ~ c }}", "c", "variable.other"),
    ("{{ '}}' ~ d }}", "d", "variable.other"),
    ("{# {{ a }} #}", " {{ a }} ", "comment.block"),
    ("{% raw %}{{ a }}{% endraw %}", "{{ a }}", "string.unquoted.raw"),
    ("<<sys.date()>>", "sys", "variable.language"),
    ('<web_search count="1">', "count", "entity.other.attribute-name"),
    ('command=|<|notify(a="b")|>|', "notify", "entity.name.function.command"),
    ("{agent_name}", "{agent_name}", "variable.other.placeholder"),
]


class Editors(unittest.TestCase):
    def test_neovim(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cantrip.json").write_text("{}")
            Path(folder, "t.jinja").write_text(SOURCE)
            command = [
                "nvim",
                "--headless",
                "-n",
                "-i",
                "NONE",
                "-u",
                f"{PROJECT}/tools/editors/neovim.lua",
            ]
            path = f"{PROJECT}/build:{PEERS}/env/bin:{os.environ['PATH']}"
            output = subprocess.check_output(
                [*command, "t.jinja", "-S", f"{HERE}/neovim.lua"],
                cwd=folder,
                env={"PATH": path, "HOME": folder},
                timeout=30,
            )
        seen = json.loads(output)
        self.assertEqual(seen["marked"], "uper")
        self.assertEqual(seen["fixed"], "😀 {{ 问('a') | upper }}")
        self.assertIn("upper", seen["completions"])
        self.assertIn("round(", seen["hover"])
        self.assertIn("precision", seen["signature"])
        self.assertEqual(seen["definition"], {"line": 0, "character": 9})
        self.assertEqual(seen["symbols"], ["问"])

    def test_the_grammar(self) -> None:
        output = subprocess.check_output(
            ["node", HERE / "textmate.js", GRAMMAR],
            input="\n".join(line for line, _, _ in SCOPES).encode(),
            env=os.environ | {"NODE_PATH": f"{PEERS}/node_modules"},
        )
        for (_, piece, scope), tokens in zip(SCOPES, json.loads(output), strict=True):
            self.assertIn([piece, f"{scope}.cantrip"], tokens)
