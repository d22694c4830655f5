"""Times the workloads in Cantrip, Jinja2 and any further peers, in interleaved rounds."""

import argparse
import json
import shlex
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import chart
import jinja2
import measure
from measure import Figures, short

Engine = Callable[[Path, Path], Figures]
Results = dict[str, dict[str, list[Figures]]]  # by workload and engine, the rounds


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


def time_agent(seconds: float, template: Path, data: Path) -> Figures:
    """This dialect keeps a template's last newline, so it is given the source without one."""
    with tempfile.NamedTemporaryFile() as cut:
        cut.write(template.read_bytes().removesuffix(b"\n"))
        cut.flush()
        return time_command(measure.cantrip_command(seconds, "agent"), Path(cut.name), data)


def collect(engines: dict[str, Engine], rounds: int) -> Results:
    results: Results = {}
    for workload in measure.WORKLOADS:
        samples: dict[str, list[Figures]] = {name: [] for name in engines}
        for _ in range(rounds):
            for name, engine in engines.items():
                samples[name].append(engine(*measure.files_of(workload)))
        measure.require_same_output(workload, (one for some in samples.values() for one in some))
        results[workload] = samples
    return results


def compare(results: Results, title: str, figure: str, peers: list[str]) -> None:
    """Each engine's microseconds, and how many times Cantrip's that is."""
    measured = {
        name for engines in results.values() for name in engines if engines[name][0].get(figure)
    }
    peers = [peer for peer in peers if peer in measured]
    ratios: dict[str, list[float]] = {peer: [] for peer in peers}
    rows = []
    for workload, engines in results.items():
        ours = [one[figure] for one in engines["Cantrip"]]
        rows.append([workload, short(statistics.median(ours) / 1000)])
        for peer in peers:
            theirs = [one[figure] for one in engines[peer] if one.get(figure)]
            if theirs:
                ratios[peer].append(measure.ratio(theirs, ours))
                rows[-1] += [short(statistics.median(theirs) / 1000), short(ratios[peer][-1]) + "×"]
            else:
                rows[-1] += ["", ""]
    means = [
        short(statistics.geometric_mean(some)) + "×" if some else "" for some in ratios.values()
    ]
    rows.append(["geometric mean", "", *(cell for mean in means for cell in ("", mean))])
    header = ["workload", "Cantrip", *(cell for peer in peers for cell in (peer, "ratio"))]
    measure.print_table(f"{title}, in µs", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.05, help="for each figure in a round")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the render times")
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="a command that takes TEMPLATE and DATA, and prints the fields of `bench --json`",
    )
    options = parser.parse_args()
    peers: dict[str, Engine] = {"Jinja2": partial(time_jinja, options.seconds)}
    for name, _, command in (peer.partition("=") for peer in options.peer):
        peers[name] = partial(time_command, [*shlex.split(command)])
    engines: dict[str, Engine] = {
        "Cantrip": partial(time_command, measure.cantrip_command(options.seconds)),
        "agent dialect": partial(time_agent, options.seconds),
        "C": partial(time_command, [measure.BUILD / "bench/floor"]),
    }
    results = collect(engines | peers, options.rounds)
    for figures in results.values():
        figures["compiling"] = [{"load_ns": one["compile_ns"]} for one in figures["Cantrip"]]
        figures["cJSON"] = figures["C"]
    compare(results, "Render", "render_ns", [*peers])
    compare(results, "Render, beside hand-written C", "render_ns", ["C", "agent dialect"])
    compare(results, "Compile", "compile_ns", [*peers])
    compare(results, "Load and verify a bundle", "load_ns", ["compiling"])
    compare(results, "JSON to values", "parse_ns", ["cJSON", *peers])
    if options.chart:
        times = {
            workload: {
                name: measure.medians(figures[name])["render_ns"]
                for name in ["Cantrip", *peers]
                if "render_ns" in figures[name][0]
            }
            for workload, figures in results.items()
        }
        options.chart.write_text(chart.draw(times, baseline="Jinja2"), "utf-8")


if __name__ == "__main__":
    main()
