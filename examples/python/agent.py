"""An agent with three nodes, native tools, streaming and a store, on an OpenAI-compatible server.

    OPENAI_BASE_URL=http://localhost:8000/v1 python3 agent.py MODEL STORE "Where is order A-1041?"

Run it again with the same store for the next turn. It keeps no history of its own.
"""

import json
import os
import sys
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cantrip

PROMPT = """\
{% message "system", cache=true %}{{ task }}{% endmessage %}
{% messages sys.transcript() %}
{% set brief = sys.chat_room.get_talks("triage", node, 1) %}
{% if brief %}{% message "user" %}{{ brief[0].message }}{% endmessage %}{% endif %}"""
NODES: dict[str, dict[str, Any]] = {
    "triage": {
        "task": "You answer questions about orders. Assign a lost one to refunds and to carrier.",
        "tools": ["find_order", "assignment"],
    },
    "refunds": {"task": "You settle refunds. Say what you did.", "tools": ["refund"]},
    "carrier": {"task": "You write a claim to the carrier, in one sentence.", "tools": None},
}
MOST_STEPS = 12

environment = cantrip.Environment()


@dataclass
class Order:
    status: str
    total: float


@environment.tool
def find_order(id: str) -> Order:
    """Looks an order up."""
    if id != "A-1041":
        raise cantrip.CommandError(f"there is no order {id}")
    return Order("lost", 24.5)


@environment.tool
def refund(id: str) -> str:
    """Pays an order back."""
    return f"refunded {find_order(id).total}"


def complete(model: str, request: dict[str, Any]) -> Iterator[bytes]:
    """The server's events, line by line. With the `openai` package, pass its stream instead."""
    body = json.dumps({"model": model, "stream": True, **request}).encode()
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("OPENAI_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    address = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
    sent = urllib.request.Request(address, body, headers)
    with urllib.request.urlopen(sent, timeout=60) as answer:
        yield from answer


def main(model: str, store: str, question: str) -> None:
    conversation = cantrip.Conversation(
        environment, store=cantrip.Store(store), id="customer", language="en"
    )
    conversation.merge({"nodes": {"triage": {"next": ["refunds", "carrier"]}}})
    template, waiting = environment.from_string(PROMPT), ["triage"]
    for step in range(MOST_STEPS):
        node = waiting.pop(0)
        data = {"task": NODES[node]["task"], "node": node}
        words = question if step == 0 else None
        prompt = conversation.render(
            template, data, node=node, input=words, tools=NODES[node]["tools"]
        )
        stream = conversation.stream(complete(model, prompt.request()), node=node, format="openai")
        for event in stream:
            if event["type"] == "text":
                print(event["text"], end="", flush=True)
        if stream.result.display:
            print()
        # A node that has called tools goes again, to read their results, unless it has handed over.
        has_called = any(event["type"] in ("command", "error") for event in stream.result.events)
        handed = [name for name in stream.result.next if name != node]
        waiting += handed if node == "triage" and has_called and handed else [node] * has_called
        if not waiting:
            return
    sys.exit(f"no answer after {MOST_STEPS} steps")


if __name__ == "__main__":
    main(*sys.argv[1:])
