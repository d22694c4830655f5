"""`python -m cantrip` runs the `cantrip` command, for those whose path lacks pip's programs."""

import os
import sys
from importlib.metadata import files

if __name__ == "__main__":
    (program,) = (file.locate() for file in files("cantrip") or () if file.name == "cantrip")
    os.execv(program, ["cantrip", *sys.argv[1:]])
