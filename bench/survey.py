"""Times every feature at a usual size and at ten times that, to find what is behind its peer or
grows faster than its job. `./dev peers` runs it. The part `language` needs only Jinja2."""

import argparse
import importlib
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from everything.case import JAVASCRIPT, Case, Timers
from measure import print_table, short

# The modules of everything/. A case's name ends with its peer, if that is not the part's.
PARTS = {
    "language": "The language, beside Jinja2",
    "agents": "Agents",
    "models": "Models",
    "files": "Files",
}
INTERFACES = {"in_c": "C", "command": "a command", "python": "Python", "javascript": "JavaScript"}
# The peers are Python's libraries. They are no measure for a whole process, or for JavaScript.
COMPARED = ("in_c", "python")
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


Findings = dict[str, Finding]  # by interface


def least_times(timers: Timers, count: int) -> dict[str, float]:
    """The interfaces take turns. Other programs can only slow one, so its least time counts."""
    given = {name: timer for name, timer in vars(timers).items() if timer}
    rounds = [{name: timer() for name, timer in given.items()} for _ in range(count)]
    return {name: min(times[name] for times in rounds) for name in given}


def survey(case: Case, rounds: int) -> Findings:
    found = []
    for scale in SCALES:
        with tempfile.TemporaryDirectory() as folder:
            found.append(least_times(case.prepare(scale, Path(folder)), rounds))
    peer_times = [times["peer"] for times in found if "peer" in times]
    return {
        name: Finding([times[name] for times in found], peer_times if name in COMPARED else [])
        for name in INTERFACES
        if name in found[0]
    }


def cell_of(finding: Finding | None) -> str:
    if not finding:
        return ""
    lead = finding.lead()
    figures = f"{short(finding.times[0] / 1000)} ({finding.growth():.1f})"
    return f"{figures} {short(lead)}×" if lead else figures


def line_of(cells: list[str], name: str) -> str:
    return "".join(cell.rjust(24) for cell in cells) + "  " + name


def report(title: str, cases: list[Case], rounds: int) -> list[str]:
    """Prints each case as soon as it is timed, and gives the lines of those that are behind."""
    print(f"\n{title}: µs, (growth at ten times the size), and the least lead over the peer\n")
    print(line_of([*INTERFACES.values()], "case"))
    behind, results = [], []
    for case in cases:
        results.append(findings := survey(case, rounds))
        line = line_of([cell_of(findings.get(name)) for name in INTERFACES], case.name)
        print(line, flush=True)
        if any(finding.is_behind() for finding in findings.values()):
            behind.append(line)
    rows = []
    for name in COMPARED:
        if leads := [lead for one in results if name in one and (lead := one[name].lead())]:
            figures = (statistics.geometric_mean(leads), min(leads))
            rows.append([INTERFACES[name], str(len(leads)), *(short(one) + "×" for one in figures)])
    print_table("The leads", ["from", "cases", "geometric mean", "least"], rows)
    return behind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the cases that match it")
    parser.add_argument("--part", action="append", choices=PARTS, help="only this part")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    behind = []
    for part in options.part or PARTS:
        cases = importlib.import_module(f"everything.{part}").cases()
        if chosen := [case for case in cases if re.search(options.pattern, case.name)]:
            behind += report(PARTS[part], chosen, options.rounds)
    if JAVASCRIPT.exists() and not options.part and not options.pattern:
        print("\nJavaScript, beside its own peers\n", flush=True)
        subprocess.run(["node", JAVASCRIPT.parents[1] / "bench/render.js"], check=True)
    print(f"\nBehind the peer, or growing too fast: {len(behind)}\n", *behind, sep="\n")


if __name__ == "__main__":
    main()
