"""Times a keystroke in the language server beside a compile of the same 2,000 lines.

A keystroke is a change, its diagnostics and a list of completions, as the client sees them.
"""

import statistics
import sys
import time
from pathlib import Path

import cantrip

PROJECT = Path(__file__).resolve().parents[1]
sys.path.append(str(PROJECT / "tests"))
from lsp_client import Client, position_of  # noqa: E402

SECTION = """\
{% for order in orders if order.total > NUMBER %}
- {{ order.name | upper }} was placed on {{ order.date }}, as number NUMBER.
{% if order.note %}Note: {{ order.note | trim }}{% endif %}
{% endfor %}
"""


def main() -> None:
    source = "".join(SECTION.replace("NUMBER", str(number)) for number in range(500))
    place = position_of(source, source.index("order.name", len(source) // 2))
    client, environment = Client(PROJECT / "build/cantrip"), cantrip.Environment()
    client.open(Path("/keystroke.jinja"), source)
    rounds = []
    for number in range(51):
        times = [time.perf_counter()]
        environment.from_string(f"{source}{number}")
        times.append(time.perf_counter())
        client.change(place, place, "a")
        times.append(time.perf_counter())
        client.ask("completion", position=place)
        times.append(time.perf_counter())
        rounds.append([1000 * (end - start) for start, end in zip(times, times[1:])])
    client.close()
    compiling, checking, completing = (float(statistics.median(one)) for one in zip(*rounds))
    print(
        f"compile {compiling:.2f} ms, diagnostics {checking:.2f} ms, completion {completing:.2f} ms"
    )
    print(f"a keystroke takes {(checking + completing) / compiling:.1f} compiles")


if __name__ == "__main__":
    main()
