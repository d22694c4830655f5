"""What a case is, and how one is timed."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import measure

SECONDS = 0.003
# Gives the nanoseconds of one call.
Timer = Callable[[], float]


@dataclass
class Timers:
    """One job at one size, through each interface that has it."""

    in_c: Timer | None = None
    from_python: Timer | None = None
    peer: Timer | None = None


@dataclass
class Case:
    name: str
    # Takes 1 or 10, by which the job's size is multiplied, and an empty folder.
    prepare: Callable[[int, Path], Timers]


def calling(call: Callable[[], object]) -> Timer:
    return partial(measure.nanoseconds, call, SECONDS)


def bench_figures(*words: object) -> measure.Figures:
    command = [measure.BUILD / "cantrip", "bench", "--json", f"--seconds={SECONDS}"]
    return measure.run_engine([*command, *words])


def saved(path: Path, content: object) -> Path:
    """Writes a string as it is, and anything else as JSON."""
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    path.write_text(text, "utf-8")
    return path
