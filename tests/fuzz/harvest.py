"""Turns the project's cases into more seeds: harvest.py PROGRAM FOLDER"""

import json
import struct
import subprocess
import sys
from pathlib import Path

import yaml

CASES = Path(__file__).resolve().parent.parent / "cases"
DIALECTS = ["agent", "jinja", "chat", "spell", "graph"]
FIRST_ENTRY = 32  # of a bundle's directory


def section_of(program: str, folder: Path, source: str, options: list[str]) -> bytes:
    (folder / "main").write_text(source, "utf-8")
    words = [program, "compile", str(folder / "main"), "-o", str(folder / "main.ctb"), *options]
    if subprocess.run(words, capture_output=True).returncode:
        return b""
    bundle = (folder / "main.ctb").read_bytes()
    return bundle[struct.unpack_from("<QQ", bundle, FIRST_ENTRY)[1] :]


def main(program: str, folder: Path) -> None:
    cases = [case for path in sorted(CASES.iterdir()) for case in yaml.safe_load(path.read_bytes())]
    for target in ["template", "reply", "json", "bundle", "describe", "output"]:
        (folder / target).mkdir(parents=True, exist_ok=True)
    outputs = yaml.safe_load((CASES.parent / "outputs.yaml").read_bytes())
    formats = CASES.parent / "formats"
    paths = sorted(formats.glob("*.jinja")) + sorted(formats.glob("unusual/*.jinja"))
    for choice, path in enumerate(paths):
        name = str(path.relative_to(formats).with_suffix(""))
        (folder / "describe" / path.stem).write_bytes(path.read_bytes())
        for number, case in enumerate(
            outputs.get(name, [{"output": path.read_text("utf-8")}])
        ):
            (folder / f"output/{path.stem}-{number}").write_bytes(
                bytes([choice, number * 37 % 256]) + case["output"].encode()
            )
    for number, case in enumerate(cases):
        seeds = {"json": json.dumps(case.get("data", {}), default=str).encode()}
        if "reply" in case:
            seeds["reply"] = bytes([number % 16]) + case["reply"].encode()
        else:
            dialect = case.get("dialect", "agent" if {"state", "stage"} & set(case) else "jinja")
            stage = case.get("stage", "prompt")
            header = bytes([DIALECTS.index(dialect) + 8 * (stage == "output"), number % 4 * 8])
            seeds["template"] = header + case["template"].encode()
            options = ["--dialect", dialect, "--stage", stage]
            seeds["bundle"] = section_of(program, folder, case["template"], options)
        for target, seed in seeds.items():
            (folder / target / f"case-{number}").write_bytes(seed)


if __name__ == "__main__" and not Path(sys.argv[2]).exists():
    main(sys.argv[1], Path(sys.argv[2]))
