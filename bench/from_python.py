"""Times the Python package and `cantrip batch` beside Jinja2. Run it with build/venv's Python."""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cantrip
import jinja2
import measure
from measure import short

ROUNDS = 9


# Prepares one render of a source with its data.
Engine = Callable[[str, dict[str, Any]], Callable[[], str]]


def with_cantrip(source: str, data: dict[str, Any]) -> Callable[[], str]:
    return partial(cantrip.Template(source, dialect="jinja").render, data)


def with_jinja(source: str, data: dict[str, Any]) -> Callable[[], str]:
    return partial(jinja2.Template(source).render, data)


def with_minijinja(source: str, data: dict[str, Any]) -> Callable[[], str]:
    """Its environment compiles a named template once."""
    environment = importlib.import_module("minijinja").Environment(templates={"timed": source})
    return partial(environment.render_template, "timed", **data)


def renders(peers: dict[str, Engine]) -> None:
    rows = []
    ratios: dict[str, list[float]] = {name: [] for name in peers}
    engines: dict[str, Engine] = {"Cantrip": with_cantrip, **peers}
    for workload in measure.WORKLOADS:
        path, data_path = measure.files_of(workload)
        source, data = path.read_text("utf-8"), json.loads(data_path.read_bytes())
        calls = {name: engine(source, data) for name, engine in engines.items()}
        measure.require_same_output(
            workload, (measure.fingerprint(call()) for call in calls.values())
        )
        rounds = [
            {name: measure.nanoseconds(call, 0.05) / 1000 for name, call in calls.items()}
            for _ in range(ROUNDS)
        ]
        medians, ours = measure.medians(rounds), [one["Cantrip"] for one in rounds]
        rows.append([workload, short(medians["Cantrip"])])
        for name in peers:
            ratios[name].append(measure.ratio([one[name] for one in rounds], ours))
            rows[-1] += [short(medians[name]), short(ratios[name][-1]) + "×"]
    means = [short(statistics.geometric_mean(some)) + "×" for some in ratios.values()]
    rows.append(["geometric mean", "", *(cell for mean in means for cell in ("", mean))])
    header = ["workload", "Cantrip", *(cell for name in peers for cell in (name, "ratio"))]
    measure.print_table("From Python, in µs", header, rows)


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
    parser.add_argument("--rows", type=int, default=10000, help="0 leaves the batch out")
    parser.add_argument("--minijinja", action="store_true", help="time its package too")
    options = parser.parse_args()
    peers: dict[str, Engine] = {"Jinja2": with_jinja}
    if options.minijinja:
        peers["MiniJinja"] = with_minijinja
    renders(peers)
    if options.rows == 0:
        return
    with tempfile.TemporaryDirectory() as folder:
        batches(options.template, options.conversation, options.rows, Path(folder))


if __name__ == "__main__":
    main()
