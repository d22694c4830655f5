"""Counts the instructions of each main path with callgrind, and fails if one grew.

instructions.json holds the counts for Debian 12's gcc on x86-64; --update rewrites it.
"""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import measure
import reply
from everything import inputs
from everything.case import saved

RECORD = measure.BENCH / "instructions.json"
CONTROL_TOKENS = ["<|turn|>", "<|stop|>"]
TOLERANCE = 1.05  # libc picks its copying routines by the processor


def total(words: list[object], inside: list[str], stdin: str = "") -> int:
    """The instructions that a program spends inside these functions; with none, in all."""
    command = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    command += [*(f"--toggle-collect={name}" for name in inside), *map(str, words)]
    done = subprocess.run(
        command,
        input=stdin.encode(),
        capture_output=True,
        check=True,
        # A first call must not count the linker, or the reading of this machine's time zone.
        env=os.environ | {"LD_BIND_NOW": "1", "TZ": "UTC0"},
    )
    count = int(re.findall(rb"Collected : (\d+)", done.stderr)[0])
    if count == 0:
        raise SystemExit(f"{words[0]} called none of {inside}")
    return count


def count_rows(words: list[object], row: object) -> int:
    """What one more row costs `cantrip batch`, from reading its JSON to writing its line."""
    command = [measure.BUILD / "cantrip", "batch", "-j1", *words, "-"]
    few, many = (total(command, [], (json.dumps(row) + "\n") * rows) for rows in (2, 12))
    return (many - few) // 10


def count_features(folder: Path) -> dict[str, int]:
    program, model = measure.BUILD / "cantrip", measure.BENCH.parent / "tests/formats/object.jinja"
    tokens = {str(id): {"content": text, "special": True} for id, text in enumerate(CONTROL_TOKENS)}
    config = {"chat_template": model.read_text("utf-8"), "added_tokens_decoder": tokens}
    chat = ["--chat", saved(folder / "model.json", config)]
    request = {"messages": inputs.messages_of(40), "tools": inputs.tools_of(10)}
    prompt = saved(folder / "prompt", "Be brief.{% messages messages %}")
    agent = [prompt, "--tools", saved(folder / "tools.json", request["tools"])]
    history = {"messages": request["messages"]}
    operands = [chat[1], saved(folder / "request.json", request)]
    call = json.dumps({"name": "find_0", "arguments": inputs.arguments_of(0)})
    output = saved(folder / "output", f"{inputs.text_of(300)}<use>{call}</use>")
    parse = [program, "parse", *operands, output]
    grammar = [program, "grammar", *operands, "--syntax=lark"]
    return {
        "chat as text": count_rows(chat, request),
        "chat as segments": count_rows([*chat, "--segments"], request),
        "chat within a budget": count_rows([*chat, "--budget=4000"], request),
        "request for anthropic": count_rows([*agent, "--request=anthropic"], history),
        "request for openai": count_rows([*agent, "--request=openai"], history),
        "request within a budget": count_rows(
            [*agent, "--request=openai", "--budget=4000"], history
        ),
        "parse an output": total(parse, ["ct_parser_feed", "ct_parser_end"]),
        "grammar, with the probes": total(grammar, ["ct_chat_grammar"]),
    }


def count_all() -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        counts = count_features(Path(folder))
    for name in measure.WORKLOADS:
        program: list[object] = [measure.BUILD / "bench/footprint", *measure.files_of(name)]
        few, many = (total([*program, renders], ["ct_render"]) for renders in (10, 110))
        counts[f"render {name}"] = (many - few) // 100
        counts[f"compile {name}"] = total([*program, 2], ["ct_compile_sized"])
    # With no time to fill, this program takes the reply twice.
    program = [measure.BUILD / "bench/reply", 1e-9, reply.WHOLE]
    for name, commands in (("tool calls", reply.TOOLS), ("built-in commands", reply.BUILT_IN)):
        inside = ["ct_reply_begin_sized", "ct_reply_feed", "ct_reply_end"]
        counts[f"reply with {name}"] = total(program, inside, reply.short_reply(commands)) // 2
    return dict(sorted(counts.items()))


def main() -> int:
    counts = count_all()
    if sys.argv[1:] == ["--update"]:
        RECORD.write_text(json.dumps(counts, indent=2) + "\n")
    recorded = json.loads(RECORD.read_text())
    rows = [[name, f"{count:,}", f"{recorded[name]:,}"] for name, count in counts.items()]
    measure.print_table("Instructions", ["work", "now", "recorded"], rows)
    grown = [name for name, count in counts.items() if count > recorded[name] * TOLERANCE]
    if grown and platform.machine() == "x86_64":
        print(f"These have grown: {', '.join(grown)}. If that is meant, run with --update.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
