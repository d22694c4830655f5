"""Times replies: reply.py [PROGRAM], where PROGRAM is by default build/bench/reply.

Cantrip's figures are for a whole run: validating, the three views, events and the state. The
baseline only finds well-formed commands and reads their arguments. The two take turns, and each
figure is the median of its rounds.
"""

import ast
import json
import re
import statistics
import subprocess
import sys
import time
from typing import Any

import measure

ROUNDS = 31
SECONDS = 0.03
WHOLE = 1 << 30
COMMAND = re.compile(r"command=\|<\|\s*(\w+\(.*?\))\s*\|>\|", re.DOTALL)

PROSE = "客户上周买的净水器出水很慢，已经换过一次滤芯，水压也量过，都在正常范围之内。"
MARKDOWN = "The filter was changed on 3 May, and the flow is still **low**: "
MARKDOWN += "see `report.md` (page 2).\n"
ANSWER = "您好，我们已经查到您的订单，工程师会在明天上午联系您并上门检测。"

TOOLS = ("order_parts", "draft_answer", "plan_work")
BUILT_IN = ("write_var", "notify", "assignment")

Calls = list[tuple[str, dict[str, Any]]]


def short_reply(names: tuple[str, str, str]) -> str:
    """About 2 KB, half of it prose."""
    roles = [{"role": role, "message": PROSE} for role in ("售后", "仓库")]
    arguments = (
        'order="A-20417", parts=["滤芯", "水泵"], count=2, urgent=True',
        f'message="{ANSWER * 6}"',
        f"next_roles={json.dumps(roles, ensure_ascii=False)}",
    )
    calls = (f"{name}({text})" for name, text in zip(names, arguments))
    return "".join(f"{PROSE * 3}\ncommand=|<|{call}|>|\n" for call in calls)


def baseline(reply: str) -> Calls:
    calls = []
    for match in COMMAND.finditer(reply):
        call = ast.parse(match[1], mode="eval").body
        assert isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
        args = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
        calls.append((call.func.id, args))
    return calls


def time_baseline(reply: str) -> float:
    start, count = time.process_time(), 0
    while (elapsed := time.process_time() - start) < SECONDS:
        for _ in range(20):
            baseline(reply)
        count += 20
    return elapsed / count * 1e9


def time_cantrip(program: str, reply: str, piece: int) -> float:
    words = [program, str(SECONDS), str(piece)]
    done = subprocess.run(words, input=reply.encode(), stdout=subprocess.PIPE, check=True)
    nanoseconds, events = done.stdout.splitlines()
    commands = (event for event in json.loads(events) if event["type"] == "command")
    calls = [(command["name"], command["args"]) for command in commands]
    if calls != baseline(reply):
        sys.exit(f"Cantrip and the baseline disagree: {calls}")
    return float(nanoseconds)


def main() -> None:
    program = sys.argv[1] if sys.argv[1:] else str(measure.BUILD / "bench/reply")
    tools = short_reply(TOOLS)
    prose = (PROSE + "\n" + MARKDOWN) * 5000 + tools
    print("| Reply | Bytes | Cantrip | GB/s | Python | Ratio |\n|---|--:|--:|--:|--:|--:|")
    for name, reply, piece in (
        ("three tool calls", tools, WHOLE),
        ("three built-in commands", short_reply(BUILT_IN), WHOLE),
        ("three tool calls, fed 16 bytes at a time", tools, 16),
        ("mostly prose", prose, WHOLE),
    ):
        rounds = [
            (time_cantrip(program, reply, piece), time_baseline(reply)) for _ in range(ROUNDS)
        ]
        own_times, peer_times = zip(*rounds)
        ours, theirs = statistics.median(own_times), statistics.median(peer_times)
        ratio = measure.ratio(peer_times, own_times)
        size = len(reply.encode())
        figures = f"{ours / 1e3:.1f} µs | {size / ours:.2f} | {theirs / 1e3:.1f} µs"
        print(f"| {name} | {size:,} | {figures} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
