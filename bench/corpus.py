"""Times real chat templates beside Jinja2: corpus.py FOLDER CONVERSATION.json"""

import json
import statistics
import sys
from pathlib import Path

import measure
from jinja2.sandbox import ImmutableSandboxedEnvironment
from measure import short
from transformers_like import chat_environment

ROUNDS = 5
SECONDS = 0.02


def ratio(path: Path, conversation: Path) -> float | None:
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


def main(folder: str, conversation: str) -> None:
    found = {path.stem: ratio(path, Path(conversation)) for path in Path(folder).glob("*.jinja")}
    ratios = sorted((times, name) for name, times in found.items() if times)
    mean = statistics.geometric_mean(times for times, _ in ratios)
    rows = [[name, short(times) + "×"] for times, name in [*ratios[:3], ratios[-1]]]
    rows.append([f"geometric mean of {len(ratios)}", short(mean) + "×"])
    measure.print_table("The least and the most gained on Jinja2", ["template", "ratio"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
