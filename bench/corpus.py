"""Times real chat templates beside Jinja2, or beside a peer in the jinja dialect."""

import argparse
import json
import shlex
import statistics
import subprocess
from pathlib import Path

import measure
from jinja2.sandbox import ImmutableSandboxedEnvironment
from measure import short
from transformers_like import chat_environment

ROUNDS = 5
SECONDS = 0.02


def beside_jinja(path: Path, conversation: Path) -> float | None:
    """None if the template refuses this conversation."""
    data = json.loads(conversation.read_bytes())
    source = path.read_bytes().decode()
    try:
        template = chat_environment().from_string(source)
        sandboxed = chat_environment(ImmutableSandboxedEnvironment).from_string(source)
        expected = measure.fingerprint(sandboxed.render(data))
    except Exception:
        return None
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(
            measure.run_engine([*measure.cantrip_command(SECONDS, "chat"), path, conversation])
        )
        theirs.append(measure.nanoseconds(lambda: template.render(data), SECONDS))
    if "strftime_now" not in source:
        measure.require_same_output(path.name, [*ours, expected])
    return measure.ratio(theirs, (one["render_ns"] for one in ours))


def beside_peer(path: Path, conversation: Path, peer: str, identical: set[str]) -> float | None:
    """None if either engine refuses. A peer's `tojson` and printing may differ from Jinja2's, so
    the outputs need not be the same. The templates for which they are go into `identical`."""
    commands: list[list[object]] = [[*shlex.split(peer)], measure.cantrip_command(SECONDS)]
    try:
        rounds = [
            [measure.run_engine([*words, path, conversation], quiet=True) for words in commands]
            for _ in range(ROUNDS)
        ]
    except subprocess.CalledProcessError:
        return None
    theirs, ours = zip(*rounds)
    if theirs[0].get("crc32") == ours[0]["crc32"]:
        identical.add(path.stem)
    return measure.ratio((one["render_ns"] for one in theirs), (one["render_ns"] for one in ours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("conversation", type=Path)
    parser.add_argument("--peer", metavar="COMMAND", help="as for run.py, without the name")
    options = parser.parse_args()
    identical: set[str] = set()
    found = {
        path.stem: (
            beside_peer(path, options.conversation, options.peer, identical)
            if options.peer
            else beside_jinja(path, options.conversation)
        )
        for path in options.folder.glob("*.jinja")
    }
    ratios = sorted((times, name) for name, times in found.items() if times)
    mean = statistics.geometric_mean(times for times, _ in ratios)
    rows = [[name, short(times) + "×"] for times, name in [*ratios[:3], ratios[-1]]]
    rows.append([f"geometric mean of {len(ratios)}", short(mean) + "×"])
    if identical:
        mean = statistics.geometric_mean(times for times, name in ratios if name in identical)
        rows.append([f"of the {len(identical)} with the same output", short(mean) + "×"])
    measure.print_table("The least and the most gained", ["template", "ratio"], rows)


if __name__ == "__main__":
    main()
