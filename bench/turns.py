"""Times a turn that prints the last ten messages, in a short and a long conversation."""

import statistics
import tempfile
import time

import cantrip
import measure

TEMPLATE = cantrip.Template("{% messages sys.transcript()[-10:] %}")
LENGTHS = (100, 10_000)


def turn(conversation: cantrip.Conversation) -> float:
    start = time.perf_counter()
    conversation.render(TEMPLATE, input="Where is my order? " * 5).request()
    conversation.reply("It is on its way. " * 20)
    return (time.perf_counter() - start) * 1e6


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for home in ("memory", "a store"):
            stores = [
                cantrip.Store(f"{folder}/{n}.db") if home != "memory" else None for n in LENGTHS
            ]
            pair = [
                cantrip.Conversation(store=store, id="c" if store else None) for store in stores
            ]
            for conversation, length in zip(pair, LENGTHS):
                for _ in range(length):
                    turn(conversation)
            short, long = zip(*([turn(one) for one in pair] for _ in range(31)))
            times = [measure.short(statistics.median(one)) for one in (short, long)]
            rows.append([home, *times, f"{measure.short(measure.ratio(long, short))}×"])
    measure.print_table("One turn, in µs", ["state in", "100 turns", "10,000 turns", "ratio"], rows)


if __name__ == "__main__":
    main()
