"""Runs the cases in tests/cases through the command line: run_cases.py PROGRAM [FILE...]

A file is a YAML list of cases, each with these keys:

  name      what the case shows
  template  the source; `dialect` (default jinja) and `options` (flags such as trim-blocks) apply
  data      the variables
  files     other templates, by name
  args      more arguments for `cantrip render`
  expect    the text; or else
  error     text that the error's report must hold, or a list of such texts
  deviates  why Jinja2 gives something else

A template is rendered from source, from unoptimised bytecode and from a bundle, and all three must
agree. In the jinja and chat dialects so must Jinja2, unless the case `deviates`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import oracle
import yaml

Case = dict[str, Any]
Result = subprocess.CompletedProcess[bytes]
KEYS = set("name template dialect options data files args expect error deviates".split())


class Mismatch(Exception):
    pass


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def judge(case: Case, result: Result) -> None:
    output, report = result.stdout.decode(), result.stderr.decode()
    if result.returncode != (1 if "error" in case else 0) or "Sanitizer" in report:
        raise Mismatch(f"exit status {result.returncode}, output {output!r:.200}\n{report}")
    if output != case.get("expect", ""):
        raise Mismatch(f"got {output!r:.500}, expected {case.get('expect', '')!r:.500}")
    wanted = case.get("error", [])
    for text in [wanted] if isinstance(wanted, str) else wanted:
        if text not in report:
            raise Mismatch(f"the error lacks {text!r}:\n{report}")


def renders(program: str, case: Case, work: Path) -> Iterator[tuple[str, Result]]:
    def run(*words: str) -> Result:
        return subprocess.run([program, *words], cwd=work, capture_output=True, timeout=120)

    write_files(work / "src", {**case.get("files", {}), "case": case["template"]})
    write_files(work, {"data.json": json.dumps(case.get("data", {}))})
    language = [f"--dialect={case.get('dialect', 'jinja')}"]
    language += [f"--{option}" for option in case.get("options", [])]
    rest = ["data.json", f"--now={oracle.NOW.isoformat()}", *case.get("args", [])]
    yield "source", run("render", "src/case", *language, *rest)
    if "error" not in case:
        yield "unoptimised", run("render", "src/case", "--no-optimize", *language, *rest)
        run("compile", "src", "-o", "case.ctb", *language)
        yield "bundle", run("render", "case", "--bundle=case.ctb", *rest)


def check_with_jinja(case: Case) -> None:
    dialect = case.get("dialect", "jinja")
    if dialect not in ("jinja", "chat") or "deviates" in case:
        return
    environment = oracle.environment(dialect, case.get("options", []), case.get("files", {}))
    text = oracle.render(environment, case["template"], case.get("data", {}))
    if text != case.get("expect"):
        raise Mismatch("Jinja2 " + ("fails" if text is None else f"gives {text!r:.500}"))


def check(program: str, case: Case) -> str | None:
    way = "the case"
    try:
        if set(case) - KEYS or ("expect" in case) == ("error" in case):
            raise Mismatch(f"needs one of expect and error, and only the keys {sorted(KEYS)}")
        with tempfile.TemporaryDirectory() as work:
            for way, result in renders(program, case, Path(work)):
                judge(case, result)
        way = "the oracle"
        check_with_jinja(case)
    except Mismatch as mismatch:
        return f"FAIL {case.get('name')} ({way}): {mismatch}"
    return None


def main() -> int:
    program = os.path.abspath(sys.argv[1])
    paths = [Path(name) for name in sys.argv[2:]]
    paths = paths or sorted((Path(__file__).parent / "cases").glob("*.yaml"))
    cases = [case for path in paths for case in yaml.load(path.read_bytes(), yaml.CSafeLoader)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [text for text in pool.map(lambda case: check(program, case), cases) if text]
    print(*failures, f"{len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
