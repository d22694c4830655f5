"""Runs the manual's examples: manual.py PROGRAM [--update]

A page's examples share one folder. An `sh` block must succeed; in a `console` block, each command
must also print what follows it. The `pycon` blocks are run with the Python package's tests.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(sh|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+\.(?:md|py|c|png|svg))[^)]*\)")


def run(script: str, folder: Path) -> str:
    path = f"{Path(sys.argv[1]).resolve().parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True
    )
    if done.returncode:
        raise SystemExit(f"{script}\nfailed: {done.stderr.decode()}")
    return done.stdout.decode()


def replay(block: re.Match[str], folder: Path) -> str:
    """The block, with the output that its commands give now."""
    if block[1] == "sh":
        run(block[2], folder)
        return block[0]
    commands = re.findall(r"^\$ (.*)", block[2], re.MULTILINE)
    return "```console\n" + "".join(f"$ {line}\n{run(line, folder)}" for line in commands) + "```"


def check(page: Path) -> bool:
    text = page.read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(PROJECT / "examples")
        actual = BLOCK.sub(lambda block: replay(block, Path(folder)), text)
    if "--update" in sys.argv:
        page.write_text(text := actual, "utf-8")
    problems = [
        f"now prints: {line}" for line in actual.split("\n") if line not in text.split("\n")
    ]
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
    problems += [
        f"has no {link}" for link in LINK.findall(prose) if not (page.parent / link).exists()
    ]
    if problems or actual != text:
        print(page.name, *problems, sep="\n  ")
    return not problems and actual == text


if __name__ == "__main__":
    sys.exit(not all([check(page) for page in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]]))
