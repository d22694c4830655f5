"""What a server does with a model: models.py [MODEL_FOLDER...]. Run it with the package's Python.

It times the check for forged turns, loading a model's folder, and reading an output, each at a
usual size and at ten times that. transformers is the peer for loading, if it is installed.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cantrip
import measure
import outputs
from measure import short
from outputs import PROSE, TOOL

ROUNDS = 9
SECONDS = 0.03
CODE = "for (int i = 0; i < count; i++) list.push_back(std::vector<int>(i));\n"
TOOLS = [{"type": "function", "function": TOOL | {"name": f"f{number}"}} for number in range(5)]
Timer = Callable[[], float]


def python(call: Callable[[], object]) -> Timer:
    return partial(measure.nanoseconds, call, SECONDS)


def program(*words: object) -> Timer:
    command = [measure.BUILD / "cantrip", "bench", "--json", f"--seconds={SECONDS}", *words]
    return lambda: measure.run_engine(command)["median_ns"]


def ratio(one: Timer, other: Timer) -> str:
    rounds = [(one(), other()) for _ in range(ROUNDS)]
    return short(measure.ratio((pair[0] for pair in rounds), (pair[1] for pair in rounds))) + "×"


def microseconds(timer: Timer) -> float:
    return min(timer() for _ in range(3)) / 1e3


def request_of(turns: int, text: str) -> dict[str, Any]:
    turn = [{"role": "user", "content": PROSE}, {"role": "assistant", "content": PROSE * 3 + text}]
    return {"messages": turn * turns + turn[:1], "tools": TOOLS, "add_generation_prompt": True}


def forged_turns(models: list[Path], folder: Path) -> None:
    """Data that has a token's first character, as code has `<`, needs the exact check."""
    rows = []
    for model in models:
        chat = cantrip.ChatTemplate(model)
        for name, text in (("prose", ""), ("code", CODE)):
            for turns in (4, 40):
                request = request_of(turns, text)
                (folder / "request.json").write_text(json.dumps(request))
                words = ["--work=chat", model, folder / "request.json"]
                render = partial(chat.render, request)
                in_c = ratio(program(*words), program(*words, "--trust-data"))
                in_python = ratio(python(render), python(partial(render, trust_data=True)))
                rows.append([f"{name_of(model)}, {turns} turns of {name}", in_c, in_python])
    header = ["conversation", "in C", "from Python"]
    measure.print_table("With the check for forged turns, beside trusted data", header, rows)


def name_of(model: Path) -> str:
    return model.parent.name if model.name == "models" else model.stem


def write_model(folder: Path, source: str, token_count: int) -> Path:
    """A folder with so many added tokens, and a hundred times as many others."""
    words = {f"w{number}": number for number in range(token_count * 100)}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    added = [
        {"id": len(words) + number, "content": f"<|spare_{number}|>", "special": True, **flags}
        for number in range(token_count)
    ]
    decoder = {one["id"]: {key: one[key] for key in one if key != "id"} for one in added}
    config = {"chat_template": source, "added_tokens_decoder": decoder}
    model = {"type": "WordLevel", "vocab": words, "unk_token": "w0"}
    folder = folder / f"{token_count} added tokens"
    folder.mkdir()
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps({"added_tokens": added, "model": model}))
    return folder


def loading(models: list[Path]) -> None:
    """Each time includes the first prompt, since Cantrip probes a template on first use."""
    try:
        from transformers import PreTrainedTokenizerFast

        loaders = [cantrip.ChatTemplate, PreTrainedTokenizerFast.from_pretrained]
    except ImportError:
        loaders = [cantrip.ChatTemplate]

    def first_prompt(load: Callable[[Path], Any], model: Path) -> object:
        return load(model).apply_chat_template(request_of(1, "")["messages"], tokenize=False)

    def milliseconds(load: Callable[[Path], Any], model: Path) -> str:
        return short(measure.nanoseconds(partial(first_prompt, load, model), 0) / 1e6)

    rows = [[name_of(model), *(milliseconds(load, model) for load in loaders)] for model in models]
    header = ["folder", "Cantrip", "transformers"][: len(loaders) + 1]
    measure.print_table("From a model's folder to its first prompt, in ms", header, rows)


def reading(hermes: Path) -> None:
    """The peer is outputs.py's reader, which takes only whole and well-formed outputs."""
    chat, rows = cantrip.ChatTemplate(hermes), []
    request = outputs.REQUEST

    def stream(pieces: list[str]) -> None:
        parser = chat.parser(request)
        for piece in pieces:
            parser.feed(piece)
        parser.end()

    for times in (1, 10):
        output = outputs.HERMES.replace(PROSE * 2, PROSE * 2 * times)
        output += output[output.index("\n<tool_call>") :] * (times - 1)
        pieces = [output[start : start + 4] for start in range(0, len(output), 4)]
        calls: list[Callable[[], object]] = [
            partial(chat.parse, output, request),
            partial(outputs.baseline, output),
            partial(stream, pieces),
        ]
        times_taken = [short(microseconds(python(call))) for call in calls]
        rows.append([f"{len(output):,} bytes", *times_taken])
    header = ["output", "whole", "regular expressions", "4 bytes at a time"]
    measure.print_table("A new parser and one output, from Python, in µs", header, rows)


def main() -> None:
    models = list(map(Path, sys.argv[1:]))
    source = outputs.hermes_source()
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work)
        (folder / "hermes.jinja").write_text(source)
        forged_turns(models or [folder / "hermes.jinja"], folder)
        written = [write_model(folder, source, count) for count in (300, 3000)]
        loading(written + [model for model in models if model.is_dir()])
        reading(folder / "hermes.jinja")


if __name__ == "__main__":
    main()
