"""Runs the manual's examples: manual.py PROGRAM [--update] [--python] [PAGE...]

A page's examples share one folder. An `sh` block must succeed; in a `console` block, each command
must also print what follows it. A block that is marked `file=NAME` or `append=NAME` is saved there.

Commands that start `python3` need the Python package, so they run only with --python. The package's
tests do that, and run the `pycon` blocks too.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(sh|console|\w+ (file|append)=(\S+))\n(.*?)^```$", re.M | re.S)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+\.(?:md|py|c|h|png|svg))?(?:#([^)]+))?\)")
CODE = re.compile(r"^```.*?^```$", re.M | re.S)


def run(script: str, folder: Path) -> str:
    programs = [Path(sys.argv[1]).resolve().parent, Path(sys.executable).parent]
    path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True
    )
    if done.returncode:
        raise SystemExit(f"{script}\nfailed: {done.stderr.decode()}")
    return done.stdout.decode()


def replay(block: re.Match[str], folder: Path) -> str:
    """The block, with the output that its commands give now."""
    kind, saving, name, body = block.groups()
    if saving:
        (folder / name).parent.mkdir(exist_ok=True)
        with open(folder / name, "a" if saving == "append" else "w", encoding="utf-8") as file:
            file.write(body)
        return block[0]
    if kind == "sh":
        run(body, folder)
        return block[0]
    if "$ python3" in body and "--python" not in sys.argv:
        return block[0]
    commands = re.findall(r"^\$ (.*)", body, re.MULTILINE)
    return "```console\n" + "".join(f"$ {line}\n{run(line, folder)}" for line in commands) + "```"


def has_heading(page: Path, anchor: str) -> bool:
    headings = re.findall(r"^#+ (.*)", CODE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def broken_links(page: Path, text: str) -> Iterator[str]:
    for name, anchor in LINK.findall(re.sub(r"`[^`\n]*`", "", CODE.sub("", text))):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and not has_heading(target, anchor)):
            yield f"{name}#{anchor}".rstrip("#")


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
    problems += [f"has no {link}" for link in broken_links(page, text)]
    if problems or actual != text:
        print(page.name, *problems, sep="\n  ")
    return not problems and actual == text


if __name__ == "__main__":
    named = [Path(word) for word in sys.argv[2:] if not word.startswith("--")]
    pages = named or [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]
    sys.exit(not all([check(page) for page in pages]))
