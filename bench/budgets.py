"""Times a turn under a budget of 4,000 tokens, in a short and a long conversation."""

import random
import re
import statistics
import tempfile
import time
from typing import Any

import cantrip
import measure

TEMPLATE = cantrip.Template("You are a help desk. {% messages sys.transcript() %}")
LENGTHS = (100, 10_000)
ROUNDS = 31
WORDS = "where is my order it has left the depot and will be with you tomorrow".split()


def tokenize(text: str) -> list[int]:
    return [len(word) for word in re.findall(r"\w+|\S", text)]


def transcript(length: int, size: int) -> list[dict[str, str]]:
    chance = random.Random(1)
    return [
        {"role": role, "content": " ".join(chance.choices(WORDS, k=chance.randint(1, 2 * size)))}
        for role in ["user", "assistant"] * (length // 2)
    ]


def turn(conversation: cantrip.Conversation, tokenizer: Any) -> float:
    start = time.perf_counter()
    prompt = conversation.render(TEMPLATE, input="And now?", budget=4000, tokenizer=tokenizer)
    prompt.request()
    prompt.reply("It is on its way.")
    elapsed = time.perf_counter() - start
    conversation.undo(turn=True)  # so that the short conversation stays short
    return elapsed * 1e6


def measure_pair(folder: str | None, size: int, tokenizer: Any) -> list[str]:
    pair = []
    for length in LENGTHS:
        store = cantrip.Store(f"{folder}/{length}.db") if folder else None
        pair.append(cantrip.Conversation(store=store, id="c" if store else None))
        pair[-1].merge({"transcript": transcript(length, size)})
    short, long = zip(*([turn(one, tokenizer) for one in pair] for _ in range(ROUNDS)))
    times = [measure.short(statistics.median(one)) for one in (short, long)]
    return [*times, f"{measure.short(measure.ratio(long, short))}×"]


def main() -> None:
    rows = []
    for home in ("memory", "a store"):
        for size in (20, 100):
            for counter, tokenizer in (("estimate", None), ("tokenizer", tokenize)):
                with tempfile.TemporaryDirectory() as folder:
                    times = measure_pair(folder if home == "a store" else None, size, tokenizer)
                rows.append([home, str(size), counter, *times])
    header = ["state in", "words a message", "count", "100 messages", "10,000 messages", "ratio"]
    measure.print_table("One turn under a budget of 4,000 tokens, in µs", header, rows)


if __name__ == "__main__":
    main()
