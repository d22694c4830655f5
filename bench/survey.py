"""Times every feature at a usual size and at ten times that, to find what is behind its peer or
grows faster than its job. Run it with build/venv's Python."""

import argparse
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import cantrip
from everything import language
from everything.case import Case, Timers
from measure import short

HEADER = ["C, µs", "growth", "ratio", "Python, µs", "growth", "ratio"]
SCALES = (1, 10)
# Ten times the job may take this many times as long. Sorting and a cache's size explain that much.
MOST_GROWTH = 25


@dataclass
class Finding:
    """The times of one interface, in nanoseconds at each scale."""

    times: list[float]
    peer_times: list[float]

    def growth(self) -> float:
        return self.times[1] / self.times[0]

    def lead(self) -> float | None:
        """The peer's time over Cantrip's, at the scale where that is least."""
        return min((peer / own for peer, own in zip(self.peer_times, self.times)), default=None)

    def is_behind(self) -> bool:
        return self.growth() > MOST_GROWTH or (self.lead() or 1) < 1


def least_times(timers: Timers, count: int) -> dict[str, float]:
    """The interfaces take turns. Other programs can only slow one, so its least time counts."""
    given = {name: timer for name, timer in vars(timers).items() if timer}
    rounds = [{name: timer() for name, timer in given.items()} for _ in range(count)]
    return {name: min(times[name] for times in rounds) for name in given}


def survey(case: Case, rounds: int) -> list[Finding | None]:
    """For C, and then for Python."""
    found = []
    for scale in SCALES:
        with tempfile.TemporaryDirectory() as folder:
            found.append(least_times(case.prepare(scale, Path(folder)), rounds))
    peer_times = [times["peer"] for times in found if "peer" in times]
    return [
        Finding([times[name] for times in found], peer_times) if name in found[0] else None
        for name in ("in_c", "from_python")
    ]


def cells(finding: Finding | None) -> list[str]:
    if not finding:
        return ["", "", ""]
    lead = finding.lead()
    lead_cell = short(lead) + "×" if lead else ""
    return [short(finding.times[0] / 1000), short(finding.growth()) + "×", lead_cell]


def line_of(figures: list[str], name: str) -> str:
    return "".join(cell.rjust(11) for cell in figures) + "  " + name


def report(title: str, cases: list[Case], rounds: int) -> list[str]:
    """Prints each case as soon as it is timed, and gives the lines of those that are behind."""
    print(f"\n{title}\n\n{line_of(HEADER, 'case')}")
    behind, results = [], []
    for case in cases:
        try:
            findings = survey(case, rounds)
        except (subprocess.CalledProcessError, cantrip.LimitError):
            behind.append(line_of(["failed"] * len(HEADER), case.name))
            continue
        results.append(findings)
        line = line_of([cell for finding in findings for cell in cells(finding)], case.name)
        print(line, flush=True)
        if any(finding and finding.is_behind() for finding in findings):
            behind.append(line)
    means = []
    for column in zip(*results):
        leads = [lead for finding in column if finding and (lead := finding.lead())]
        means += ["", "", short(statistics.geometric_mean(leads)) + "×" if leads else ""]
    print(line_of(means, f"geometric mean of {len(results)}"))
    return behind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the cases that match it")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    behind = []
    for title, cases in (("The language, beside Jinja2", language.cases()),):
        chosen = [case for case in cases if re.search(options.pattern, case.name)]
        if chosen:
            behind += report(title, chosen, options.rounds)
    print(f"\nBehind the peer, or growing too fast: {len(behind)}\n", *behind, sep="\n")


if __name__ == "__main__":
    main()
