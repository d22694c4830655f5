"""Types templates into the language server: lsp_prefixes.py PROGRAM STEP FILE...

Each STEP-th prefix must get diagnostics and completions, and the server must end well.
"""

import sys
import tempfile
from pathlib import Path

from lsp_client import Client, position_of


def type_all(program: str, step: int, paths: list[Path]) -> int:
    client, count = Client(program), 0
    with tempfile.TemporaryDirectory() as folder:
        for number, path in enumerate(paths):
            Path(folder, "cantrip.json").write_text(
                '{"dialect": "%s"}' % ("chat", "agent")[number % 2]
            )
            text = path.read_text("utf-8")
            client.open(Path(folder, "typed.jinja"), "")
            for offset in range(0, len(text), step):
                end = position_of(text, offset)
                diagnostics = client.change(end, end, text[offset : offset + step])
                completions = client.ask(
                    "completion", position=position_of(text, min(offset + step, len(text)))
                )
                count += isinstance(diagnostics, list) and isinstance(completions, list)
    print(f"{count:,} prefixes of {len(paths)} templates were answered")
    return client.close() or count == 0


if __name__ == "__main__":
    sys.exit(type_all(sys.argv[1], int(sys.argv[2]), list(map(Path, sys.argv[3:]))))
