"""Counts the instructions of one render with callgrind, and fails if they have grown.

instructions.json holds the counts for Debian 12's gcc on x86-64; --update rewrites it.
"""

import json
import platform
import re
import subprocess
import sys

import measure

RECORD = measure.BENCH / "instructions.json"
TOLERANCE = 1.05  # libc picks its copying routines by the processor


def total(workload: str, renders: int) -> int:
    words = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    words += map(str, [measure.BUILD / "bench/footprint", *measure.files_of(workload), renders])
    report = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"Collected : (\d+)", report)[0])


def main() -> int:
    counts = {name: (total(name, 110) - total(name, 10)) // 100 for name in measure.WORKLOADS}
    if sys.argv[1:] == ["--update"]:
        RECORD.write_text(json.dumps(counts, indent=2) + "\n")
    recorded = json.loads(RECORD.read_text())
    rows = [[name, f"{count:,}", f"{recorded[name]:,}"] for name, count in counts.items()]
    measure.print_table("Instructions for one render", ["workload", "now", "recorded"], rows)
    grown = [name for name, count in counts.items() if count > recorded[name] * TOLERANCE]
    if grown and platform.machine() == "x86_64":
        print(f"These have grown: {', '.join(grown)}. If that is meant, run with --update.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
