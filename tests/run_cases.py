"""Runs the cases in tests/cases through the command line: run_cases.py PROGRAM [FILE...]

A file is a YAML list of cases, each with these keys:

  name      what the case shows
  template  the source; `dialect` (default jinja) and `options` (such as trim-blocks) apply
  reply     or else a model's reply
  data      the variables
  files     other templates, by name
  state     the state to start from; with it or `stage`, the default dialect is agent
  stage     prompt or output
  root      files under --root, by name
  args      more arguments for the program
  expect    the `text` view; `history` and `display` are the other two
  events    events that must occur in this order, each with at least these fields
  calls     all commands, as {name, args}
  after     part of the state afterwards, where null means absent; `root_after` likewise for files
  status    3, for a reply with a part that fails
  error     for a run that fails: text that its report must hold, or a list of such texts
  deviates  why Jinja2 gives something else

A template is rendered from source, from unoptimised bytecode and from a bundle; a reply is fed
whole and in pieces. In the jinja and chat dialects Jinja2 must agree, unless the case `deviates`.
"""

import json
import os
import shutil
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
INPUTS = set(
    "name template reply dialect options data files state stage root args deviates".split()
)
CHECKS = set("expect history display events calls after root_after status error".split())


class Mismatch(Exception):
    pass


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def dialect_of(case: Case) -> str:
    return str(case.get("dialect", "agent" if {"state", "stage", "reply"} & set(case) else "jinja"))


def covers(actual: Any, wanted: Any) -> bool:
    """Whether `actual` is `wanted`, but for more keys in its mappings."""
    if isinstance(wanted, dict):
        fields = actual or {}
        return isinstance(fields, dict) and all(covers(fields.get(k), wanted[k]) for k in wanted)
    if isinstance(wanted, list):
        same_length = isinstance(actual, list) and len(actual) == len(wanted)
        return same_length and all(covers(*pair) for pair in zip(actual, wanted))
    return type(actual) is type(wanted) and actual == wanted


def judge_result(case: Case, result: Any, root: Path) -> None:
    events = result["events"]
    commands = [event for event in events if event["type"] == "command"]
    found = {
        "expect": result["text"],
        "history": result["history"],
        "display": result["display"],
        "calls": [{"name": command["name"], "args": command["args"]} for command in commands],
        "root_after": {
            name: (root / name).read_bytes().decode() if (root / name).exists() else None
            for name in case.get("root_after", {})
        },
    }
    for key in found.keys() & case.keys():
        if json.dumps(found[key], sort_keys=True) != json.dumps(case[key], sort_keys=True):
            raise Mismatch(f"{key}: got {found[key]!r:.500}, expected {case[key]!r:.500}")
    if "after" in case and not covers(result["state"], case["after"]):
        raise Mismatch(f"the state is {result['state']!r:.1000}")
    later = iter(events)
    for wanted in case.get("events", []):
        if not any(covers(event, wanted) for event in later):
            raise Mismatch(f"no event {wanted} in its place among {events!r:.1000}")


def judge(case: Case, done: Result, root: Path) -> None:
    output, report = done.stdout.decode(), done.stderr.decode()
    if (
        done.returncode != (1 if "error" in case else case.get("status", 0))
        or "Sanitizer" in report
    ):
        raise Mismatch(f"exit status {done.returncode}, output {output!r:.500}\n{report}")
    if "error" not in case:
        judge_result(case, json.loads(output), root)
        return
    wanted = case["error"]
    for text in [wanted] if isinstance(wanted, str) else wanted:
        if output or text not in report:
            raise Mismatch(f"expected no output and {text!r} in the error:\n{report}")


def runs(program: str, case: Case, work: Path) -> Iterator[tuple[str, Result]]:
    def run(*words: str) -> Result:
        shutil.rmtree(work / "root", ignore_errors=True)
        (work / "root").mkdir()
        write_files(work / "root", case.get("root", {}))
        return subprocess.run([program, *words], cwd=work, capture_output=True, timeout=120)

    write_files(work / "src", {**case.get("files", {}), "case": case.get("template", "")})
    write_files(work, {f"{key}.json": json.dumps(case.get(key, {})) for key in ("data", "state")})
    rest = ["--json", f"--now={oracle.NOW.isoformat()}", *case.get("args", [])]
    rest += ["--state=state.json"] * ("state" in case) + ["--root=root"] * ("root" in case)
    if "reply" in case:
        write_files(work, {"reply": case["reply"]})
        for size in (1 << 20, 1, 5):
            yield f"pieces of {size}", run("reply", "reply", f"--chunk={size}", *rest)
        return
    language = [f"--dialect={dialect_of(case)}", f"--stage={case.get('stage', 'prompt')}"]
    language += [f"--{option}" for option in case.get("options", [])]
    yield "source", run("render", "src/case", "data.json", *language, *rest)
    if "error" not in case:
        yield "unoptimised", run(
            "render", "src/case", "data.json", "--no-optimize", *language, *rest
        )
        run("compile", "src", "-o", "case.ctb", *language)
        yield "bundle", run("render", "case", "data.json", "--bundle=case.ctb", *rest)


def check_with_jinja(case: Case) -> None:
    dialect = dialect_of(case)
    if dialect not in ("jinja", "chat") or "deviates" in case:
        return
    environment = oracle.environment(dialect, case.get("options", []), case.get("files", {}))
    text = oracle.render(environment, case["template"], case.get("data", {}))
    if text != case.get("expect"):
        raise Mismatch("Jinja2 " + ("fails" if text is None else f"gives {text!r:.500}"))


def check(program: str, case: Case) -> str | None:
    way = "the case"
    try:
        if set(case) - INPUTS - CHECKS or not set(case) & CHECKS:
            raise Mismatch("it has an unknown key, or checks nothing")
        with tempfile.TemporaryDirectory() as work:
            for way, done in runs(program, case, Path(work)):
                judge(case, done, Path(work) / "root")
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
