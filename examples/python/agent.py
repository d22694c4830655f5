"""An agent loop on an OpenAI-compatible server: prompt, streamed reply, commands, next node.

    OPENAI_BASE_URL=http://localhost:8000/v1 python3 agent.py MODEL "Where is order A-1041?"
"""

import json
import os
import sys
import urllib.request
from collections.abc import Iterator
from typing import Any

import cantrip

PROMPTS = {
    "triage": """\
{% message "system" %}You answer questions about orders. You may write these commands:
command=|<|find_order(id="A-1")|>|
command=|<|assignment(next_roles=[{role: "refunds", message: "why"}])|>|
{% if role.triage and role.triage.find_order %}The order: {{ role.triage.find_order }}{% endif %}
{% endmessage %}
{% message "user" %}{{ role.input.user_input }}{% endmessage %}""",
    "refunds": """\
{% message "system" %}You settle refunds. Tell the customer what you did.{% endmessage %}
{% message "user" %}{refunds.输入}{% endmessage %}""",
}
FLOW = {
    "nodes": {
        "triage": {"allowed": ["find_order", "assignment"], "next": ["refunds"]},
        "refunds": {"allowed": []},
    }
}
ORDERS = {"A-1041": {"status": "lost", "total": 24.5}}
MOST_ROUNDS = 8


def find_order(id: str) -> dict[str, Any]:
    if id not in ORDERS:
        raise cantrip.CommandError(f"there is no order {id}")
    return ORDERS[id]


def complete(model: str, messages: object) -> Iterator[bytes]:
    """The server's events, line by line."""
    body = json.dumps({"model": model, "messages": messages, "stream": True}).encode()
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("OPENAI_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    address = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
    with urllib.request.urlopen(
        urllib.request.Request(address, body, headers), timeout=60
    ) as answer:
        yield from answer


def main(model: str, question: str) -> None:
    environment = cantrip.Environment(loader=cantrip.DictLoader(PROMPTS))
    environment.commands["find_order"] = find_order
    conversation = cantrip.Conversation(environment, state=FLOW)
    node = "triage"
    for turn in range(MOST_ROUNDS):
        template, words = environment.get_template(node), question if turn == 0 else None
        prompt = conversation.render(template, node=node, input=words, messages=True)
        stream = conversation.stream(complete(model, prompt.messages), node=node, format="openai")
        for event in stream:
            if event["type"] == "text":
                print(event["text"], end="", flush=True)
        if not any(event["type"] in ("command", "error") for event in stream.result.events):
            return
        node = (conversation.export().get("next") or [node])[0]
    sys.exit(f"no answer after {MOST_ROUNDS} rounds")


if __name__ == "__main__":
    main(*sys.argv[1:])
