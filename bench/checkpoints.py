"""Times a turn in each of the three stores, beside LangGraph with its two local checkpointers.

A turn stores an input, gives the last ten messages as a request's dicts, and stores the answer.
It counts CPU time, so the disk's waits are left out.
"""

import contextlib
import sqlite3
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import measure
from cantrip import Conversation, Store
from langchain_core.messages import convert_to_openai_messages
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from stores import ANSWER, QUESTION, ROUNDS, microseconds, turn

SIZES = (100, 1000)
Messages = list[dict[str, str]]


class OneText:
    """A platform's database that costs nothing, so that only Cantrip's share is timed."""

    text: str | None = None

    def load(self, id: str) -> str | None:
        return self.text

    @contextlib.contextmanager
    def edit(self, id: str) -> Iterator[tuple[str | None, Callable[[str], None]]]:
        yield self.text, partial(setattr, self, "text")


def ours(store: Any, state: dict[str, Any]) -> Callable[[], object]:
    conversation = Conversation(store=store, id="c")
    conversation.merge(state)
    return partial(turn, conversation)


def theirs(checkpointer: Any, state: dict[str, Any]) -> Callable[[], object]:
    def answer(graph_state: Any) -> dict[str, Messages]:
        convert_to_openai_messages(graph_state["messages"][-10:])
        return {"messages": [{"role": "assistant", "content": ANSWER}]}

    builder = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer")
    graph, config = builder.compile(checkpointer), {"configurable": {"thread_id": "c"}}
    messages = [{"role": one["role"], "content": one["content"]} for one in state["transcript"]]
    graph.update_state(config, {"messages": messages}, as_node="answer")
    # This mode saves once a turn, which is its fastest.
    question = {"messages": [{"role": "user", "content": QUESTION}]}
    return partial(graph.invoke, question, config, durability="exit")


def time_turns(size: int, folder: str) -> dict[str, float]:
    conversation = Conversation()
    for _ in range(size):
        turn(conversation)
    state = conversation.export()
    connection = sqlite3.connect(f"{folder}/theirs{size}.db", check_same_thread=False)
    turns = {
        "Cantrip, in memory": ours(None, state),
        "Cantrip, SQLite": ours(Store(f"{folder}/ours{size}.db"), state),
        "Cantrip, a platform's own": ours(OneText(), state),
        "LangGraph, in memory": theirs(InMemorySaver(), state),
        "LangGraph, SQLite": theirs(SqliteSaver(connection), state),
    }
    rounds = [{name: microseconds(one) for name, one in turns.items()} for _ in range(ROUNDS)]
    connection.close()
    return {name: statistics.median(times[name] for times in rounds) for name in turns}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        columns = [time_turns(size, folder) for size in SIZES]
    rows = [[name, *(measure.short(one[name]) for one in columns)] for name in columns[0]]
    measure.print_table("One turn, in µs", ["store", *(f"{n:,} turns" for n in SIZES)], rows)


if __name__ == "__main__":
    main()
