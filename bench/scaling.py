"""Allocations, memory and time at 1, 10 and 100 times the data; and the cost of starting."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import measure
from measure import BUILD, short

LISTS = {"chat-40": "messages", "tools-20": "tools", "rag-50": "documents", "table-100": "table"}


def scale(folder: Path) -> None:
    rows = []
    for workload in measure.WORKLOADS:
        template, path = measure.files_of(workload)
        data = json.loads(path.read_bytes())
        if workload == "chat-40":
            data["messages"] = data["messages"][1:]  # only the first may be the system's
        for times in [1, 10, 100] if workload in LISTS else [1]:
            longer = {LISTS[workload]: data[LISTS[workload]] * times} if workload in LISTS else {}
            (folder / "data.json").write_text(json.dumps(data | longer))
            files = [template, folder / "data.json"]
            timed = measure.run_engine([*measure.cantrip_command(0.1), *files])
            used = measure.run_engine([BUILD / "bench/footprint", *files, 11])
            figures = [timed["render_ns"] / 1000, timed["bytes"] / 1024, used["peak"] / 1024]
            counts = [f"{used['first']:g}", f"{used['later']:g}"]
            rows.append([workload, f"{times}×", *map(short, figures), *counts])
    header = ["workload", "data", "µs", "output KiB", "peak KiB", "allocations, first", "later"]
    measure.print_table("Scaling", header, rows)


def microseconds(words: list[str]) -> float:
    start = time.perf_counter_ns()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    if os.waitpid(os.posix_spawn(words[0], words, os.environ, file_actions=quiet), 0)[1]:
        raise SystemExit(f"{words} failed")
    return (time.perf_counter_ns() - start) / 1000


def start_up(folder: Path) -> None:
    program, (template, data) = str(BUILD / "cantrip"), map(str, measure.files_of("greeting"))
    commands = {
        "an empty C program": [str(BUILD / "bench/empty")],
        "render": [program, "render", template, data],
    }
    for count in [1, 1000]:
        (folder / f"{count}").mkdir()
        for number in range(count):
            (folder / f"{count}/{number}.jinja").write_bytes(Path(template).read_bytes())
        bundle = f"{folder}/{count}.ctb"
        subprocess.run([program, "compile", folder / f"{count}", "-o", bundle], check=True)
        words = [program, "render", "--bundle", bundle, "0.jinja", data]
        commands[f"render from a bundle of {count:,}"] = words
    rounds = [{name: microseconds(words) for name, words in commands.items()} for _ in range(500)]
    times = {name: statistics.median(one[name] for one in rounds) for name in commands}
    floor = times["an empty C program"]
    rows = [[name, short(taken), short(taken / floor) + "×"] for name, taken in times.items()]
    measure.print_table("A whole process", ["program", "µs", "ratio"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        scale(Path(work))
        start_up(Path(work))
