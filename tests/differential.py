"""Compares Cantrip with Jinja2 on generated templates: differential.py PROGRAM [COUNT [FIRST]]

Each template is rendered from optimised and from unoptimised bytecode. Where Jinja2 gives text,
both must give the same; where it fails, both must fail.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NoReturn

import generate
import jinja2
import oracle


class NoVerdict(BaseException):
    """Jinja2 does not finish, or its optimiser fails on code that would never have run."""


def give_up(*ignored: object) -> NoReturn:
    raise NoVerdict


def ask_jinja(environment: jinja2.Environment, template: str) -> str | None:
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 3)
    try:
        expected = oracle.render(environment, template, generate.DATA)
        if expected is None:
            environment.compile(template)
        return expected
    except jinja2.UndefinedError:
        give_up()
    except Exception:
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def compare(program: str, work: Path, seed: int) -> str:
    template, dialect, options = generate.template_for(seed)
    environment = oracle.environment(dialect, options, generate.FILES)
    try:
        expected = ask_jinja(environment, template)
    except NoVerdict:
        return "skipped"
    # Python prints the addresses of its objects.
    if expected and " at 0x" in expected.lower():
        return "skipped"
    flags = [f"--{option}" for option in options]
    for words in (flags, [*flags, "--no-optimize"]):
        command = [program, "render", "-", "data.json", f"--dialect={dialect}", *words]
        done = subprocess.run(command, cwd=work, input=template.encode(), capture_output=True)
        actual = done.stdout.decode() if done.returncode == 0 else None
        if actual != expected or done.returncode not in (0, 1) or b"Sanitizer" in done.stderr:
            print(f"seed {seed}: {command[4:]} {template!r}\n  Jinja2:  {expected!r}")
            print(f"  Cantrip: {actual!r} {done.stderr.decode():.300}", flush=True)
            return "failed"
    return "refused" if expected is None else "rendered"


def main() -> int:
    program = os.path.abspath(sys.argv[1])
    usual = 300 if os.environ.get("CANTRIP_SANITIZED") else 2000
    count = int(sys.argv[2]) if len(sys.argv) > 2 else usual
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        work = Path(folder)
        for name, text in {**generate.FILES, "data.json": json.dumps(generate.DATA)}.items():
            (work / name).write_text(text)
        seeds = range(first, first + count)
        tally = Counter(pool.map(partial(compare, program, work), seeds, chunksize=50))
    print(f"{tally['rendered']} gave the same text, and {tally['refused']} failed in both")
    passed = tally["rendered"] + tally["refused"]
    print(f"{passed} passed, {tally['failed']} failed, {tally['skipped']} skipped")
    # A generator whose templates nearly all fail would compare nothing.
    return 1 if tally["failed"] or tally["rendered"] < count / 3 else 0


if __name__ == "__main__":
    sys.exit(main())
