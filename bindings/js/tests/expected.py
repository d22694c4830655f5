"""Prints, as JSON, what the tests of the JavaScript package compare with.

    expected.py cases            the cases in tests/cases
    expected.py chat FOLDER...   what Jinja2 gives for each template and conversation in the folders

Data is given as JSON text, since JavaScript would read 1.0 as 1.
"""

import json
import sys
from pathlib import Path
from typing import Any

import yaml

TESTS = Path(__file__).resolve().parents[3] / "tests"
sys.path.insert(0, str(TESTS))

import oracle  # noqa: E402


def cases() -> list[dict[str, Any]]:
    found = []
    for path in sorted((TESTS / "cases").glob("*.yaml")):
        for case in yaml.load(path.read_bytes(), yaml.CSafeLoader):
            texts = {key: json.dumps(case[key]) for key in ("data", "state") if key in case}
            found.append({**case, **texts, "file": path.stem})
    return found


def chats(folders: list[Path]) -> list[dict[str, Any]]:
    templates = [path for folder in folders for path in sorted(folder.glob("*.jinja"))]
    conversations = [path for folder in folders for path in sorted(folder.glob("*.json"))]
    texts = [path.read_text() for path in conversations]
    jinja = oracle.environment("chat")
    found = []
    for path in templates:
        source = path.read_bytes().decode()
        renders = [
            {"data": text, "text": oracle.render(jinja, source, json.loads(text))} for text in texts
        ]
        found.append({"name": path.name, "source": source, "renders": renders})
    return found


if __name__ == "__main__":
    is_cases = sys.argv[1] == "cases"
    json.dump(cases() if is_cases else chats([Path(name) for name in sys.argv[2:]]), sys.stdout)
