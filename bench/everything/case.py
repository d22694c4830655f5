"""What a case is, and how it is timed through each interface."""

import json
import resource
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import measure

SECONDS = 0.003
JAVASCRIPT = measure.BENCH.parent / "bindings/js/dist/index.js"
# Gives the nanoseconds of one call.
Timer = Callable[[], float]


@dataclass
class Timers:
    """One job at one size, through each interface that has it."""

    in_c: Timer | None = None
    command: Timer | None = None
    python: Timer | None = None
    javascript: Timer | None = None
    peer: Timer | None = None


@dataclass
class Case:
    name: str
    # Takes 1 or 10, by which the job's size is multiplied, and an empty folder.
    prepare: Callable[[int, Path], Timers]


def calling(call: Callable[[], object]) -> Timer:
    """It counts processor time, which leaves out the disk's waits and other programs."""
    return partial(measure.nanoseconds, call, SECONDS, time.process_time_ns)


def bench_figures(*words: object) -> measure.Figures:
    command = [measure.BUILD / "cantrip", "bench", "--json", f"--seconds={SECONDS}"]
    return measure.run_engine([*command, *words])


def benching(*words: object, figure: str = "median_ns") -> Timer:
    """The library by itself, as `cantrip bench` with these words times it."""
    return lambda: bench_figures(*words)[figure]


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e9


def running(*words: object) -> Timer:
    """The processor time of a whole process of the command line."""
    command = [str(word) for word in (measure.BUILD / "cantrip", *words)]

    def timer() -> float:
        start = children_time()
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
        return children_time() - start

    return timer


@cache
def node() -> subprocess.Popen[str]:
    """One process serves all cases, so that V8 has optimised the package as in a server."""
    command = ["node", str(Path(__file__).with_name("jobs.mjs")), JAVASCRIPT.as_uri()]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def in_node(job: str, **inputs: object) -> Timer | None:
    """A job of jobs.mjs. None if the JavaScript package has not been built."""

    def timer() -> float:
        process = node()
        assert process.stdin and process.stdout
        print(json.dumps([job, inputs, SECONDS]), file=process.stdin, flush=True)
        return float(process.stdout.readline())

    return timer if JAVASCRIPT.exists() else None


def saved(path: Path, content: object) -> Path:
    """Writes a string as it is, and anything else as JSON."""
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path
