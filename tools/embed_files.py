"""Prints a C header with each file that is named as a string: run_code.py becomes `run_code_py`."""

import sys
from pathlib import Path

for path in map(Path, sys.argv[1:]):
    letters = "".join(f"\\{byte:03o}" for byte in path.read_bytes())
    print(f'static const char {path.name.replace(".", "_")}[] = "{letters}";')
