"""Times the Python package and `cantrip batch` beside Jinja2. Run it with build/venv's Python."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cantrip
import jinja2
import measure
from measure import short

ROUNDS = 9


def renders() -> None:
    rows, ratios = [], []
    for workload in measure.WORKLOADS:
        path, data_path = measure.files_of(workload)
        source, data = path.read_text("utf-8"), json.loads(data_path.read_bytes())
        calls = {
            "ours": partial(cantrip.Template(source, dialect="jinja").render, data),
            "theirs": partial(jinja2.Template(source).render, data),
        }
        measure.require_same_output(
            workload, (measure.fingerprint(call()) for call in calls.values())
        )
        rounds = [
            {name: measure.nanoseconds(call, 0.05) / 1000 for name, call in calls.items()}
            for _ in range(ROUNDS)
        ]
        ours, theirs = measure.medians(rounds).values()
        ratios.append(
            measure.ratio(*([one[name] for one in rounds] for name in ("theirs", "ours")))
        )
        rows.append([workload, short(ours), short(theirs), short(ratios[-1]) + "×"])
    rows.append(["geometric mean", "", "", short(statistics.geometric_mean(ratios)) + "×"])
    measure.print_table("From Python, in µs", ["workload", "Cantrip", "Jinja2", "ratio"], rows)


def seconds(words: list[object], output: Path | None = None) -> float:
    with open(output or "/dev/null", "wb") as file:
        start = time.perf_counter()
        subprocess.run([str(word) for word in words], stdout=file, check=True)
        return time.perf_counter() - start


def batches(template: Path, conversation: Path, count: int, folder: Path) -> None:
    data, path = json.loads(conversation.read_bytes()), folder / "rows.jsonl"
    with open(path, "w", encoding="utf-8") as file:
        for number in range(count):
            data["messages"][-1]["content"] = f"This is row {number}."
            file.write(json.dumps(data, ensure_ascii=False) + "\n")
    ours: list[object] = [measure.BUILD / "cantrip", "batch", "--dialect=chat", template, path]
    commands: dict[str, list[object]] = {
        "Python and Jinja2": [
            sys.executable,
            measure.BENCH / "transformers_like.py",
            template,
            path,
        ],
        "cantrip batch -j 1": [*ours, "-j1"],
        "cantrip batch -j 2": [*ours, "-j2"],
    }
    outputs = []
    for words in commands.values():
        seconds(words, folder / "out")
        with open(folder / "out", "rb") as lines:
            outputs.append(measure.fingerprint("".join(json.loads(line)["text"] for line in lines)))
    measure.require_same_output("batch", outputs)
    rounds = [[seconds(words) for words in commands.values()] for _ in range(ROUNDS)]
    times = list(zip(*rounds))
    rows = [
        [name, short(statistics.median(taken)), short(measure.ratio(times[0], taken)) + "×"]
        for name, taken in zip(commands, times)
    ]
    measure.print_table(f"{count:,} rows of {template.stem}", ["program", "seconds", "ratio"], rows)


def main() -> None:
    template, conversation = measure.files_of("chat-40")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--template", type=Path, default=template, help="for the batch")
    parser.add_argument("--conversation", type=Path, default=conversation)
    parser.add_argument("--rows", type=int, default=10000)
    options = parser.parse_args()
    renders()
    with tempfile.TemporaryDirectory() as folder:
        batches(options.template, options.conversation, options.rows, Path(folder))


if __name__ == "__main__":
    main()
