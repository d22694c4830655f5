"""Jinja2 with the settings that chat templates expect, but with no sandbox, which would slow it.

As a script it does the work of `cantrip batch`: transformers_like.py TEMPLATE ROWS
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import jinja2


def to_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def refuse(message: str) -> None:
    raise jinja2.TemplateError(message)


def chat_environment(kind: type[jinja2.Environment] = jinja2.Environment) -> jinja2.Environment:
    extensions = ["jinja2.ext.loopcontrols"]
    environment = kind(trim_blocks=True, lstrip_blocks=True, extensions=extensions)
    environment.filters["tojson"] = to_json
    environment.globals.update(raise_exception=refuse, strftime_now=time.strftime)
    return environment


def main(path: str, rows: str) -> None:
    template = chat_environment().from_string(Path(path).read_text("utf-8"))
    with open(rows, "rb") as lines:
        for line in lines:
            sys.stdout.write(to_json({"text": template.render(json.loads(line))}) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
