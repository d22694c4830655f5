"""Inside the sandbox: runs the code of the job on standard input.

The job is JSON, so the values that the code reads are never part of its source.
"""

import json
import os
import sys

OUT_OF_MEMORY = 250
SOURCE_NAME = "<code>"


def tidy(code: str) -> str:
    """The code may start on the line after its tag, and be indented as the tag is."""
    code = code.removeprefix("\r").removeprefix("\n")
    if code.lstrip("\r\n").startswith((" ", "\t")):
        import textwrap

        return textwrap.dedent(code.replace("\r\n", "\n"))
    return code


def describe(error: Exception) -> str:
    line, trace = None, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == SOURCE_NAME:
            line = trace.tb_lineno
        trace = trace.tb_next
    words = f"{type(error).__name__}: {str(error)[:500]}"
    if isinstance(error, BlockingIOError):
        words += " (the sandbox allows only a few processes)"
    return f"line {line}: {words}" if line else words


def main() -> None:
    job = json.load(sys.stdin)
    # A module of its own, so that pickle and multiprocessing find what the code defines.
    module = sys.modules["__main__"] = type(sys)("__main__")
    scope = vars(module)
    scope.update(job["variables"])
    program = compile(tidy(job["code"]), SOURCE_NAME, "exec")
    if not job["wants_result"]:
        exec(program, scope)
        return
    with os.fdopen(os.dup(1), "w") as results:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        try:
            exec(program, scope)
        except SystemExit as stop:
            if stop.code:
                raise
        if "result" not in scope:
            sys.exit("it must assign its value to the variable 'result'")
        results.write(json.dumps(scope["result"], allow_nan=False))


if __name__ == "__main__":
    try:
        main()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception as failure:
        print(describe(failure), file=sys.stderr, flush=True)
        os._exit(1)
