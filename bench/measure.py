"""Timing, shared by the benchmarks."""

import json
import os
import statistics
import subprocess
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

BENCH = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("CANTRIP_BUILD", BENCH.parent / "build"))
WORKLOADS = ["greeting", "system-prompt", "chat-40", "tools-20", "rag-50", "table-100"]
BATCHES = 7

Figures = dict[str, float]


def files_of(workload: str) -> tuple[Path, Path]:
    return BENCH / f"workloads/{workload}.jinja", BENCH / f"workloads/{workload}.json"


def nanoseconds(
    call: Callable[[], object], seconds: float, clock: Callable[[], int] = time.perf_counter_ns
) -> float:
    """The time for one call, in the median batch: the method of `cantrip bench`."""

    def batch(calls: int) -> int:
        start = clock()
        for _ in range(calls):
            call()
        return clock() - start

    calls = 1
    while batch(calls) < seconds * 1e9 / BATCHES / 2:
        calls *= 2
    return statistics.median(batch(calls) for _ in range(BATCHES)) / calls


def fingerprint(text: str) -> Figures:
    return {"bytes": len(text.encode()), "crc32": zlib.crc32(text.encode())}


def run_engine(command: Sequence[object], quiet: bool = False) -> Figures:
    """Runs a command that prints the fields of `cantrip bench --json`."""
    words, errors = [str(word) for word in command], subprocess.DEVNULL if quiet else None
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=errors, check=True)
    figures: Figures = json.loads(done.stdout)
    return figures


def cantrip_command(seconds: float, dialect: str = "jinja") -> list[object]:
    return [BUILD / "cantrip", "bench", "--json", f"--dialect={dialect}", f"--seconds={seconds}"]


def require_same_output(what: str, results: Iterable[Figures]) -> None:
    if len({(one["bytes"], one["crc32"]) for one in results if "bytes" in one}) != 1:
        raise SystemExit(f"{what}: the engines' outputs differ")


def medians(rounds: Sequence[Figures]) -> Figures:
    return {key: statistics.median(figures[key] for figures in rounds) for key in rounds[0]}


def ratio(theirs: Iterable[float], ours: Iterable[float]) -> float:
    """The median over the rounds. A machine's speed drifts, so only neighbours are compared."""
    return statistics.median(peer / own for peer, own in zip(theirs, ours, strict=True))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As Markdown, with all but the first column set to the right."""
    lines = [header, *rows]
    widths = [max(len(line[i]) for line in lines) for i in range(len(header))]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"\n{title}\n")
    for line in [lines[0], rule, *lines[1:]]:
        cells = [line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]
        print("|", " | ".join(cells), "|", flush=True)


def short(number: float) -> str:
    """Three significant digits, and no exponent."""
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"
