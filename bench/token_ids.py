"""Times messages to token ids beside transformers. `./dev peers` runs it."""

import random
import statistics
import sys
import time
from typing import Any

import cantrip
import measure

sys.path.append(str(measure.BENCH.parent / "tests/peers"))
import vocabularies  # noqa: E402

ROUNDS = 41


def timed(tokenizer: Any, messages: object) -> tuple[float, list[int]]:
    start = time.perf_counter()
    ids = tokenizer.apply_chat_template(messages, tokenize=True, return_dict=False)
    return (time.perf_counter() - start) * 1e3, ids


def main() -> None:
    texts, rows = vocabularies.samples()["English"], []
    for name in vocabularies.NAMES:
        theirs, chance = vocabularies.load(name), random.Random(1)
        ours = cantrip.ChatTemplate(vocabularies.config_of(theirs), tokenizer=theirs)
        times: dict[int, list[tuple[float, float]]] = {38: [], 40: []}
        for round in range(ROUNDS):
            # No text comes twice, so a cold conversation finds nothing of its own in the cache.
            talk = [
                {"role": role, "content": f"{round}.{at} " + " ".join(chance.sample(texts, 2))}
                for at, role in enumerate(["user", "assistant"] * 20)
            ]
            for count, pairs in times.items():
                (own, own_ids), (peer, peer_ids) = timed(ours, talk[:count]), timed(
                    theirs, talk[:count]
                )
                if own_ids != peer_ids:
                    sys.exit(f"{name}: the ids differ")
                pairs.append((own, peer))
        row = [name]
        for pairs in times.values():
            own_times, peer_times = zip(*pairs)
            row += [measure.short(statistics.median(one)) for one in (own_times, peer_times)]
            row.append(f"{measure.short(measure.ratio(peer_times, own_times))}×")
        rows.append(row)
    header = ["vocabulary", "cold", "transformers", "ratio", "next turn", "transformers", "ratio"]
    measure.print_table("Messages to ids, in ms", header, rows)


if __name__ == "__main__":
    main()
