"""Times the workloads in Cantrip, Jinja2 and any further peers, in interleaved rounds."""

import argparse
import json
import shlex
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jinja2
import measure
from measure import Figures, short

Engine = Callable[[Path, Path], Figures]
Results = dict[str, dict[str, Figures]]


def time_jinja(seconds: float, template: Path, data: Path) -> Figures:
    environment = jinja2.Environment()
    source, variables = template.read_text("utf-8"), json.loads(data.read_bytes())
    compiled = environment.from_string(source)
    return {
        "compile_ns": measure.nanoseconds(lambda: environment.from_string(source), seconds),
        "render_ns": measure.nanoseconds(lambda: compiled.render(variables), seconds),
        **measure.fingerprint(compiled.render(variables)),
    }


def time_command(command: list[object], template: Path, data: Path) -> Figures:
    return measure.run_engine([*command, template, data])


def collect(engines: dict[str, Engine], rounds: int) -> Results:
    results: Results = {}
    for workload in measure.WORKLOADS:
        samples: dict[str, list[Figures]] = {name: [] for name in engines}
        for _ in range(rounds):
            for name, engine in engines.items():
                samples[name].append(engine(*measure.files_of(workload)))
        measure.require_same_output(workload, (one for some in samples.values() for one in some))
        results[workload] = {name: measure.medians(some) for name, some in samples.items()}
    return results


def compare(results: Results, title: str, figure: str) -> None:
    """Each engine's microseconds, and how many times Cantrip's that is."""
    first = next(iter(results.values()))
    peers = [name for name in first if name != "Cantrip" and figure in first[name]]
    ratios: dict[str, list[float]] = {peer: [] for peer in peers}
    rows = []
    for workload, engines in results.items():
        ours = engines["Cantrip"][figure]
        rows.append([workload, short(ours / 1000)])
        for peer in peers:
            ratios[peer].append(engines[peer][figure] / ours)
            rows[-1] += [short(engines[peer][figure] / 1000), short(ratios[peer][-1]) + "×"]
    means = [short(statistics.geometric_mean(ratios[peer])) + "×" for peer in peers]
    rows.append(["geometric mean", "", *(cell for mean in means for cell in ("", mean))])
    header = ["workload", "Cantrip", *(cell for peer in peers for cell in (peer, "ratio"))]
    measure.print_table(f"{title}, in µs", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.05, help="for each figure in a round")
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="a command that takes TEMPLATE and DATA, and prints the fields of `bench --json`",
    )
    options = parser.parse_args()
    engines: dict[str, Engine] = {
        "Cantrip": partial(time_command, measure.cantrip_command(options.seconds)),
        "Jinja2": partial(time_jinja, options.seconds),
    }
    for name, _, command in (peer.partition("=") for peer in options.peer):
        engines[name] = partial(time_command, [*shlex.split(command)])
    results = collect(engines, options.rounds)
    compare(results, "Render", "render_ns")
    compare(results, "Compile", "compile_ns")
    for figures in results.values():
        figures["compiling"] = {"load_ns": figures["Cantrip"]["compile_ns"]}
    compare(results, "Load and verify a bundle", "load_ns")


if __name__ == "__main__":
    main()
