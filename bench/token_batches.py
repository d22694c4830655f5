"""Times a batch of new conversations to token ids, beside transformers. `./dev peers` runs it.

No paragraph is in a batch twice, and both sides start each round with empty caches: Cantrip has
a new ChatTemplate, and the tokenizer's own cache of words is cleared.
"""

import statistics
import sys
import time
from typing import Any

import cantrip
import measure

sys.path.append(str(measure.BENCH.parent / "tests/peers"))
import vocabularies  # noqa: E402

ROUNDS = 7
ROLES = ["user", "assistant"] * 3


def batch_of(paragraphs: list[str]) -> list[list[dict[str, str]]]:
    texts = [text for text in dict.fromkeys(paragraphs) if "<" not in text and "[" not in text]
    return [
        [{"role": role, "content": text} for role, text in zip(ROLES, texts[start:])]
        for start in range(0, len(texts) - len(ROLES), len(ROLES))
    ]


def timed(tokenizer: Any, batch: object) -> tuple[float, list[list[int]]]:
    start = time.perf_counter()
    ids = tokenizer.apply_chat_template(batch)["input_ids"]
    return (time.perf_counter() - start) * 1e3, ids


def main() -> None:
    batches = {
        "English": batch_of(vocabularies.paragraphs("*.md", "docs/*.md")),
        "code": batch_of(vocabularies.paragraphs("ext/**/*.c", "bindings/python/**/*.py")),
        "many languages": batch_of(vocabularies.declaration("[a-c]*")),
        "Chinese": batch_of(vocabularies.declaration("cmn*")),
    }
    rows = []
    for name in sys.argv[1:] or vocabularies.NAMES:
        theirs = vocabularies.load(name)
        rows.append([name])
        for batch in batches.values():
            ratios = []
            for _ in range(ROUNDS):
                ours = cantrip.ChatTemplate(theirs)
                theirs.backend_tokenizer.model._clear_cache()
                for one in (ours, theirs):
                    timed(one, [[{"role": "user", "content": "Hi"}]])
                (own, own_ids), (peer, peer_ids) = timed(ours, batch), timed(theirs, batch)
                if own_ids != peer_ids:
                    sys.exit(f"{name}: the ids differ")
                ratios.append(peer / own)
            rows[-1].append(f"{measure.short(statistics.median(ratios))}×")
    title = "A batch to ids: transformers' time over Cantrip's"
    measure.print_table(title, ["vocabulary", *batches], rows)


if __name__ == "__main__":
    main()
