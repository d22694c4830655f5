"""An agent with three nodes, native tools, streaming and a store, on an OpenAI-compatible server.

    export OPENAI_BASE_URL=http://localhost:8000/v1
    python3 agent.py MODEL STORE "Where is order A-1041?"
    python3 agent.py MODEL STORE --approve CALL     # or --decline CALL

Run it again with the same store for the next turn. It keeps no history of its own. A refund waits
until a person approves it, however many turns that takes.
"""

import json
import os
import sys
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cantrip
from cantrip.tools import Tool

PROMPT = """\
{% message "system", cache=true %}{{ task }}{% endmessage %}
{% messages sys.transcript() %}
{% set brief = sys.chat_room.get_talks("triage", node, 1) %}
{% if brief %}{% message "user" %}{{ brief[0].message }}{% endmessage %}{% endif %}"""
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


def refund(id: str) -> str:
    """Pays an order back."""
    return f"refunded {find_order(id).total}"


# Cantrip runs a tool that is offered as a function. `refund` is offered as a schema alone, so a
# call of it is only reported, and stays open until its result is handed back.
NODES: dict[str, dict[str, Any]] = {
    "triage": {
        "task": "You answer questions about orders. Assign a lost one to refunds and to carrier.",
        "tools": [find_order, "assignment"],
    },
    "refunds": {
        "task": "You settle refunds. Say how far yours is.",
        "tools": [Tool(refund).schema],
    },
    "carrier": {"task": "You write a claim to the carrier, in one sentence.", "tools": None},
}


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


def run_nodes(conversation: cantrip.Conversation, model: str, first: str, words: str) -> None:
    template, waiting = environment.from_string(PROMPT), [first]
    for step in range(MOST_STEPS):
        node = waiting.pop(0)
        prompt = conversation.render(
            template,
            {"task": NODES[node]["task"], "node": node},
            node=node,
            input=words if step == 0 else None,
            tools=NODES[node]["tools"],
            request="openai",
        )
        stream = prompt.stream(complete(model, prompt.request()), format="openai")
        for event in stream:
            if event["type"] == "text":
                print(event["text"], end="", flush=True)
            elif event["type"] == "command" and event["name"] == "refund":
                print(f"[the refund of {event['args']['id']} needs --approve {event['id']}]")
        if stream.result.display:
            print()
        # A node that has called tools goes again, to read their results, unless it has handed over.
        has_called = any(event["type"] in ("command", "error") for event in stream.result.events)
        handed = [name for name in stream.result.next if name != node]
        if has_called:
            waiting += handed or [node]
        if not waiting:
            return
    sys.exit(f"no answer after {MOST_STEPS} steps")


def open_refunds(conversation: cantrip.Conversation) -> dict[str, dict[str, Any]]:
    """The arguments of each refund that has no result yet, by the id of its call."""
    calls = {}
    for message in conversation.export().get("transcript", []):
        for call in message.get("tool_calls", []):
            if call["function"]["name"] == "refund":
                calls[call["id"]] = call["function"]["arguments"]
        calls.pop(message.get("tool_call_id"), None)
    return {id: json.loads(arguments) for id, arguments in calls.items()}


def decide(conversation: cantrip.Conversation, call: str, approves: bool) -> None:
    arguments = open_refunds(conversation).get(call)
    if arguments is None:
        sys.exit(f"no refund waits as {call}")
    if not approves:
        conversation.hand_back(id=call, error="a person declined the refund")
        return
    try:
        conversation.hand_back(id=call, result=refund(**arguments))
    except cantrip.CommandError as problem:
        conversation.hand_back(id=call, error=str(problem))


def main(model: str, store: str, words: str, call: str = "") -> None:
    conversation = cantrip.Conversation(
        environment, store=cantrip.Store(store), id="customer", language="en"
    )
    conversation.merge({"nodes": {"triage": {"next": ["refunds", "carrier"]}}})
    if words in ("--approve", "--decline"):
        decide(conversation, call, approves=words == "--approve")
        run_nodes(conversation, model, "refunds", "Has my refund been decided?")
    else:
        run_nodes(conversation, model, "triage", words)


if __name__ == "__main__":
    main(*sys.argv[1:])
