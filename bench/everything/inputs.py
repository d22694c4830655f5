"""Seeded inputs of any size."""

import random
from typing import Any

PLAIN_WORDS = """the order was picked at Rotterdam and left by rail on Monday but its second pallet
is still waiting for a customs-form <b>urgent</b> R&D "fragile" see https://example.org/track?id=7
or write to desk@example.org 12 boxes, 3.5 tonnes.""".split()
WIDE_WORDS = "订单 已经 发货，请 查收。 Größe naïve Ελλάδα Привет мир こんにちは 🚚".split()


def words_of(size: int, wide: bool = False) -> list[str]:
    return random.Random(size).choices(PLAIN_WORDS + WIDE_WORDS * 3 * wide, k=size)


def text_of(size: int, wide: bool = False) -> str:
    """So many words, in lines of about twelve."""
    gaps = random.Random(size).choices(" \n\t", weights=[44, 4, 1], k=size)
    body = "".join(word + gap for word, gap in zip(words_of(size, wide), gaps))
    return f"The start. {body}The end."


def records_of(size: int) -> list[dict[str, Any]]:
    chance = random.Random(size)
    return [
        {
            "id": number,
            "name": f"{word} {chance.randrange(size)}",
            "team": chance.choice(["red", "green", "Blue"]),
            "score": round(chance.uniform(0, 100), 3),
            "done": chance.random() < 0.5,
            "tags": chance.sample(PLAIN_WORDS, 2),
            "note": " ".join(chance.sample(PLAIN_WORDS, 8)),
            "owner": {"name": chance.choice(PLAIN_WORDS)},
        }
        for number, word in enumerate(words_of(size))
    ]
