"""Makes token ids and masks for training from a data set of conversations, on Dask.

    python3 dataset.py MODEL 'rows/*.jsonl' OUTPUT_FOLDER [SCHEDULER_ADDRESS]

MODEL is a folder with a tokenizer.json. Without an address it starts two workers on this machine.
Each input file gives one output file, with `input_ids` and `assistant_masks` for each row.
"""

import json
import sys
from collections.abc import Iterable

import cantrip
import dask.bag
from distributed import Client, LocalCluster


def render(lines: Iterable[str], template: cantrip.ChatTemplate) -> list[str]:
    results = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                row = template.apply_chat_template(
                    json.loads(line), tokenize=True, return_assistant_tokens_mask=True
                )
                results.append({key: row[key] for key in ("input_ids", "assistant_masks")})
        except (ValueError, cantrip.TemplateError) as error:
            results.append({"error": f"line {number}: {error}"})
    return [json.dumps(result, ensure_ascii=False) for result in results]


def main(model: str, rows: str, output: str, scheduler: str | None = None) -> None:
    template = cantrip.ChatTemplate(model)
    cluster = scheduler or LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with Client(cluster):
        lines = dask.bag.read_text(rows, encoding="utf-8-sig")
        lines.map_partitions(render, template).to_textfiles(f"{output}/*.jsonl", last_endline=True)
    if not isinstance(cluster, str):
        cluster.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
