"""Every filter, test and method, and the usual idioms, beside Jinja2. language.txt has them."""

import random
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import cantrip
import jinja2
import measure

from . import inputs
from .case import Case, Timers, bench_figures, calling, in_node, saved

USUAL_SIZE = 300  # words in a text, or items in a list


@cache
def all_variables(size: int, wide: bool) -> dict[str, Any]:
    chance = random.Random(size)
    keys = [f"key{number}" for number in chance.sample(range(size * 10), size)]
    return {
        "size": size,
        "text": inputs.text_of(size, wide),
        "letters": "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=size * 6)),
        "wide_letters": "".join(chance.choices("aéßλж订单こ", k=size * 6)),
        "digits": "".join(chance.choices("0123456789", k=size * 6)),
        "blanks": "".join(chance.choices(" \n", k=size * 6)),
        "words": inputs.words_of(size),
        "wide_words": inputs.words_of(size, wide=True),
        "numbers": [chance.randrange(-(10**6), 10**6) for _ in range(size)],
        "reals": [chance.uniform(-1000, 1000) for _ in range(size)],
        "mixed": chance.choices([1, 2.5, "a", None, True, [], {}], k=size),
        "records": inputs.records_of(size),
        "keys": keys,
        "table": {key: chance.randrange(100) for key in keys},
    }


def variables_for(source: str, size: int, wide: bool) -> dict[str, Any]:
    named = set(re.findall(r"\w+", source))
    return {name: value for name, value in all_variables(size, wide).items() if name in named}


def source_of(line: str) -> str:
    return line if line.startswith("{%") else "{{ " + line + " }}"


def prepare(source: str, wide: bool, scale: int, folder: Path) -> Timers:
    data = variables_for(source, USUAL_SIZE * scale, wide)
    words = ["--dialect=jinja", saved(folder / "t.jinja", source), saved(folder / "d.json", data)]
    ours = partial(cantrip.Template(source, dialect="jinja").render, data)
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    theirs = partial(environment.from_string(source).render, data)
    expected = measure.fingerprint(theirs())
    measure.require_same_output(source, [expected, measure.fingerprint(ours())])

    def in_c() -> float:
        figures = bench_figures(*words)
        measure.require_same_output(source, [expected, figures])
        return figures["render_ns"]

    javascript = in_node("render", source=source, data=data)
    return Timers(in_c, python=calling(ours), javascript=javascript, peer=calling(theirs))


def cases() -> Iterator[Case]:
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        yield Case(line, partial(prepare, source_of(line), False))
        if re.search(r"\btext\b", line):
            yield Case(f"{line} (not ASCII)", partial(prepare, source_of(line), True))
