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


def beside_peer(path: Path, conversation: Path, peer: str) -> float | None:
    """None if either engine refuses. Outputs are not compared, since peers differ from Jinja2."""
    commands: list[list[object]] = [[*shlex.split(peer)], measure.cantrip_command(SECONDS)]
    try:
        rounds = [
            [measure.run_engine([*words, path, conversation])["render_ns"] for words in commands]
            for _ in range(ROUNDS)
        ]
    except subprocess.CalledProcessError:
        return None
    return measure.ratio((one[0] for one in rounds), (one[1] for one in rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("conversation", type=Path)
    parser.add_argument("--peer", metavar="COMMAND", help="as for run.py, without the name")
    options = parser.parse_args()
    found = {
        path.stem: (
            beside_peer(path, options.conversation, options.peer)
            if options.peer
            else beside_jinja(path, options.conversation)
        )
        for path in options.folder.glob("*.jinja")
    }
    ratios = sorted((times, name) for name, times in found.items() if times)
    mean = statistics.geometric_mean(times for times, _ in ratios)
    rows = [[name, short(times) + "×"] for times, name in [*ratios[:3], ratios[-1]]]
    rows.append([f"geometric mean of {len(ratios)}", short(mean) + "×"])
    measure.print_table("The least and the most gained", ["template", "ratio"], rows)


if __name__ == "__main__":
    main()
