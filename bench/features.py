"""What a feature costs, beside the same work without it. Run it with build/venv's Python:
features.py [CHAT_TEMPLATE CONVERSATION]
"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cantrip
import measure
from measure import short

ROUNDS = 9
SECONDS = 0.03
Timer = Callable[[], float]
# Each of these is put before a workload, which does not use it.
PRELUDES = {
    "an `append` to other data": "{% do other.append(1) %}",
    "a hidden part": "<hidden>note</hidden>",
}


def ratio(with_feature: Timer, without: Timer) -> str:
    rounds = [(with_feature(), without()) for _ in range(ROUNDS)]
    return short(measure.ratio((one[0] for one in rounds), (one[1] for one in rounds))) + "×"


def program(*words: object) -> Timer:
    command = [measure.BUILD / "cantrip", "bench", "--json", f"--seconds={SECONDS}", *words]
    return lambda: 1 / measure.run_engine(command)["per_second"]


def python(call: Callable[[], object]) -> Timer:
    return partial(measure.nanoseconds, call, SECONDS)


def workloads(folder: Path) -> None:
    rows = []
    for workload in measure.WORKLOADS:
        template, data = measure.files_of(workload)
        plain, row = program(template, data, "-Dother:=[]"), [workload]
        for prelude in PRELUDES.values():
            (folder / "t").write_text(prelude + template.read_text("utf-8"), "utf-8")
            row.append(ratio(program(folder / "t", data, "-Dother:=[]"), plain))
        rows.append([*row, ratio(program(template, data, "--spans"), plain)])
    measure.print_table("Beside a plain render", ["workload", *PRELUDES, "spans"], rows)


def chat(path: Path, conversation: Path) -> None:
    model, data = cantrip.ChatTemplate(path), json.loads(conversation.read_bytes())
    words = ["--work=chat", path, conversation]
    baselines = {
        "text": (program(*words), python(partial(model.render, data))),
        "trusted text": (
            program(*words, "--trust-data"),
            python(partial(model.render, data, trust_data=True)),
        ),
    }
    rows = [
        [
            f"{name}, beside {baseline}",
            ratio(program(*words, f"--{name}"), in_c),
            ratio(python(partial(call, data)), from_python),
        ]
        for name, call in (("spans", model.render_spans), ("segments", model.segments))
        for baseline, (in_c, from_python) in baselines.items()
    ]
    measure.print_table(path.stem, ["result", "in C", "from Python"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        workloads(Path(work))
    if sys.argv[1:]:
        chat(*map(Path, sys.argv[1:]))
