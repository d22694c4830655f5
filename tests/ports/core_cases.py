"""Runs the cases that need no host through core_case.c: core_cases.py COMMAND FILE..."""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timezone
from pathlib import Path

import oracle
import yaml
from run_cases import Case, Mismatch, dialect_of, judge

DIALECTS = ["agent", "jinja", "chat", "spell", "graph"]


def needs_host(case: Case) -> bool:
    return bool({"root", "args"} & set(case)) or case.get("error") == "outside the folders"


def check(command: list[str], case: Case) -> str | None:
    fields = {
        **case,
        **dict.fromkeys([*case.get("options", []), case.get("stage", "prompt")], True),
        "dialect": DIALECTS.index(dialect_of(case)),
        "files": {**case.get("files", {}), "case": case.get("template", "")},
        "now": int(oracle.NOW.replace(tzinfo=timezone.utc).timestamp()),
    }
    done = subprocess.run(command, input=json.dumps(fields).encode(), capture_output=True)
    if isinstance(case.get("error"), str):
        # The library names a setting by its key, where the command line names its option.
        case = {**case, "error": case["error"].replace("--max-", "limits.")}
    try:
        judge({**case, "status": 0}, done, Path())
    except Mismatch as mismatch:
        return f"FAIL {case['name']}: {mismatch}"
    return None


def main(command: str, *paths: str) -> int:
    every = [case for path in paths for case in yaml.safe_load(Path(path).read_bytes())]
    cases = [case for case in every if not needs_host(case)]
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(lambda case: check(shlex.split(command), case), cases)
        failures = [text for text in reports if text]
    print(*failures, f"{len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
