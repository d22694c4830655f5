"""Times reading a model's output: outputs.py [TEMPLATE...]. Any templates given are only described.

The Python reader gives the same message for well-formed Hermes output, and checks nothing.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import measure

ROUNDS = 15
WHOLE = 1 << 30
FORMATS = measure.BENCH.parent / "tests/formats"
THINKING = re.compile(r"\s*<think>(.*?)</think>", re.DOTALL)
CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)
PROSE = "The filter was changed on 3 May, and the flow is still low, so the pump may be worn. "
ARGUMENTS = {"order": "A-20417", "parts": ["filter", "pump"], "count": 2, "note": PROSE}
HERMES = f"<think>{PROSE * 6}</think>{PROSE * 2}" + 2 * (
    f"\n<tool_call>\n{json.dumps({'name': 'f', 'arguments': ARGUMENTS})}\n</tool_call>"
)
PROPERTIES = {key: {"type": "string", "description": "A value."} for key in ARGUMENTS}
TOOL = {
    "name": "f",
    "description": PROSE,
    "parameters": {"type": "object", "properties": PROPERTIES},
}
REQUEST = {
    "messages": [{"role": "user", "content": PROSE}],
    "tools": [{"type": "function", "function": TOOL}],
    "bos_token": "",
    "eos_token": "",
}


def hermes_source() -> str:
    source = (FORMATS / "object.jinja").read_text()
    return source.replace("mull>", "think>").replace("use>", "tool_call>")


def baseline(output: str) -> dict[str, Any]:
    thinking = THINKING.match(output)
    rest = output[thinking.end() :] if thinking else output
    calls: list[object] = []
    for call in map(json.loads, CALL.findall(rest)):
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        calls.append({"id": f"call_{len(calls)}", "type": "function", "function": function})
    reasoning = thinking and thinking[1].strip()
    return {
        "role": "assistant",
        "content": CALL.sub("", rest).strip(),
        "reasoning_content": reasoning,
        "tool_calls": calls,
    }


def cantrip(template: Path, request: Path, output: str, piece: int) -> list[Any]:
    words = [measure.BUILD / "bench/parse", 0.02, piece, template, request]
    done = subprocess.run(list(map(str, words)), input=output.encode(), capture_output=True)
    return list(map(json.loads, done.stdout.splitlines())) if done.returncode == 0 else []


def whole_replies(hermes: Path, request: Path) -> None:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        time, _, _, message = cantrip(hermes, request, HERMES, WHOLE)
        for number, call in enumerate(message["tool_calls"]):
            call["id"] = f"call_{number}"
        if message != baseline(HERMES):
            sys.exit(f"Cantrip and the baseline disagree: {message}")
        ours.append(time)
        theirs.append(measure.nanoseconds(lambda: baseline(HERMES), 0.02))
    times = [measure.short(statistics.median(one) / 1e3) for one in (ours, theirs)]
    row = [f"{len(HERMES):,} bytes", *times, f"{measure.short(measure.ratio(theirs, ours))}×"]
    measure.print_table("A whole reply, in µs", ["reply", "Cantrip", "Python", "ratio"], [row])


def long_arguments(hermes: Path, request: Path) -> None:
    frames = {
        "JSON": (hermes, '<tool_call>{"name": "f", "arguments": {"note": "%s"}}</tool_call>'),
        "raw": (FORMATS / "tags.jinja", "<use><tool=f><with=note>%s</with></tool></use>"),
    }
    rows = []
    for name, (template, frame) in frames.items():
        outputs = (frame % ("a <b> text" * (size // 10)) for size in (10**5, 10**6, 10**7))
        rows.append(
            [
                name,
                *(
                    measure.short(cantrip(template, request, one, 4)[0] / len(one))
                    for one in outputs
                ),
            ]
        )
    measure.print_table(
        "An argument fed 4 bytes at a time, in ns for a byte",
        ["value", "100 kB", "1 MB", "10 MB"],
        rows,
    )


def descriptions(templates: list[Path], request: Path) -> None:
    results = [one for path in templates if (one := cantrip(path, request, "a", WHOLE))]
    renders = [describing / rendering for _, describing, rendering, _ in results]
    figures = [
        statistics.median(one[1] for one in results) / 1e3,
        statistics.median(renders),
        max(renders),
    ]
    header = ["templates", "median µs", "in renders", "most renders"]
    measure.print_table(
        "Describing a template", header, [[str(len(results)), *map(measure.short, figures)]]
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        hermes, request = Path(folder, "hermes.jinja"), Path(folder, "request.json")
        hermes.write_text(hermes_source())
        request.write_text(json.dumps(REQUEST))
        whole_replies(hermes, request)
        long_arguments(hermes, request)
        descriptions(list(map(Path, sys.argv[1:])) or sorted(FORMATS.glob("*.jinja")), request)


if __name__ == "__main__":
    main()
