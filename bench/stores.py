"""Times each use of the state, in memory and in SQLite, at one size and at ten times that.

Usage: stores.py [TURNS [WORD]], where WORD picks the jobs that have it in their names.
It counts CPU time, so the disk's waits are left out.
"""

import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import measure
from cantrip import Conversation, Store, Template

ROUNDS = 11
QUESTION, ANSWER = "Where is my order? " * 5, "It is on its way. " * 20
RECENT = Template("{% messages sys.transcript()[-10:] %}")
WHOLE = Template("{% messages sys.transcript() %}")
TALKS = Template("{{ sys.chat_room.get_talks('main', 'human', 3).message }}")
COUNTER = Template("<bset:task.n>{{ (sys.task.n or 0) | int + 1 }}</bset:task.n>")
SEARCH = Template("{{ sys.search_documents('part7').id }}")
TOOLS = [{"name": "find", "inputSchema": {"type": "object"}}]
numbers = itertools.count()

Job = Callable[[Conversation], object]


def command(text: str) -> str:
    return f"command=|<|{text}|>|"


def turn(conversation: Conversation, answer: str = ANSWER, run_id: str | None = None) -> None:
    prompt = conversation.render(RECENT, input=QUESTION, run_id=run_id)
    prompt.request()
    for event in prompt.reply(answer, run_id=run_id).events:
        assert event["type"] != "error" and event.get("result", {}).get("success", True), event


def tool_round(conversation: Conversation) -> None:
    id = f"call{next(numbers)}"
    message = {"tool_calls": [{"id": id, "function": {"name": "find", "arguments": "{}"}}]}
    prompt = conversation.render(RECENT, tools=TOOLS)
    prompt.reply({"choices": [{"finish_reason": "tool_calls", "message": message}]})
    conversation.hand_back(id=id, result=ANSWER)


def undone_turn(conversation: Conversation) -> None:
    turn(conversation, f"<think>{QUESTION}</think>{ANSWER}")
    conversation.undo(turn=True)


def talk(conversation: Conversation) -> None:
    conversation.reply(command(f"notify(message='{ANSWER}')"))
    conversation.render(TALKS)


def replying(template: str) -> Job:
    return lambda conversation: turn(conversation, template.format(next(numbers)))


# Each of these should cost the same at any size. The conversation has done it that many times.
STEPS: dict[str, Job] = {
    "a turn": turn,
    "a turn with a run id": lambda conversation: turn(conversation, run_id=str(next(numbers))),
    "a turn with thinking": replying(f"<think>{QUESTION}</think>{ANSWER}"),
    "a round of tools, all in one turn": tool_round,
    "a talk, and reading the last three": talk,
    "a new variable": replying("<set:task.v{0}>{0}</set:task.v{0}>"),
    "adding one to a variable": lambda conversation: conversation.render(COUNTER),
    "appending to a variable": replying(command("write_var(log={})")),
    "appending what a variable lacks": replying(command("write_var(seen={})")),
    "a new file": replying(command("create_file(filename='{}.md', summary='s', content='c')")),
    "a new version of a file": replying(
        command("update_file(filename='a.md', old_content='c', new_content='c', log='{}')")
    ),
    "a new document": replying("<rag category='c'>On part{}.</rag>"),
}


def start(folder: str, is_stored: bool) -> Conversation:
    store = Store(Path(folder, f"{next(numbers)}.db")) if is_stored else None
    conversation = Conversation(store=store, id="c", allow=["publish"])
    conversation.merge({"variables": {"log": {"mode": "append"}, "seen": {"mode": "unique"}}})
    conversation.reply(command("create_file(filename='a.md', summary='s', content='c')"))
    return conversation


def microseconds(job: Callable[..., object], *arguments: Any) -> float:
    before = time.process_time()
    job(*arguments)
    return (time.process_time() - before) * 1e6


def compare(name: str, job: Job, pair: list[Conversation]) -> list[str]:
    small, large = zip(*([microseconds(job, one) for one in pair] for _ in range(ROUNDS)))
    times = [measure.short(statistics.median(one)) for one in (small, large)]
    return [name, *times, f"{measure.short(measure.ratio(large, small))}×"]


def whole_jobs(folder: str, is_stored: bool, pair: list[Conversation]) -> list[list[str]]:
    """Each of these handles all of a conversation, and so may cost ten times as much."""
    states = {id(one): one.export() for one in pair}

    def import_state(conversation: Conversation) -> Conversation:
        other = start(folder, is_stored)
        other.merge(states[id(conversation)])
        return other

    def compact(conversation: Conversation) -> None:
        length = len(states[id(conversation)]["transcript"])
        import_state(conversation).compact("A summary.", before=length - 10)

    jobs: dict[str, Job] = {
        "a request with all messages": lambda conversation: conversation.render(WHOLE).request(),
        "export": Conversation.export,
        "import": import_state,
        "import and compact": compact,
    }
    return [compare(name, job, pair) for name, job in jobs.items()]


def shared_stores(folder: str, size: int) -> list[list[str]]:
    """Of these, only the last two handle all the conversations of a store."""

    def store_of(conversation: Conversation) -> Store:
        assert isinstance(conversation.store, Store)
        return conversation.store

    def add(conversation: Conversation) -> str:
        id = str(next(numbers))
        turn(Conversation(store=conversation.store, id=id))
        return id

    pair = [start(folder, True), start(folder, True)]
    for conversation, count in zip(pair, (size, 10 * size)):
        for _ in range(count):
            add(conversation)
    jobs: dict[str, Job] = {
        "a new conversation": add,
        "a new conversation, and deleting it": lambda one: store_of(one).delete(add(one)),
        "listing the conversations": lambda one: store_of(one).conversations(),
        "a backup": lambda one: store_of(one).backup(Path(folder, f"{next(numbers)}.db")),
    }
    return [compare(name, job, pair) for name, job in jobs.items()]


def main(size: int, word: str) -> None:
    for is_stored in (False, True):
        steps, wholes = [], []
        for name in filter(lambda name: word in name, STEPS):
            with tempfile.TemporaryDirectory() as folder:
                pair = [start(folder, is_stored), start(folder, is_stored)]
                for conversation, count in zip(pair, (size, 10 * size)):
                    for _ in range(count):
                        STEPS[name](conversation)
                steps.append(compare(name, STEPS[name], pair))
                if name == "a turn with thinking":
                    steps.append(compare("such a turn, and undoing it", undone_turn, pair))
                    wholes = whole_jobs(folder, is_stored, pair)
                if name == "a new document":
                    steps.append(compare("a search", lambda one: one.render(SEARCH), pair))
        if is_stored and word in "conversations":
            with tempfile.TemporaryDirectory() as folder:
                wholes += shared_stores(folder, size)
        title = f"{'In SQLite' if is_stored else 'In memory'}, in µs"
        header = ["job", f"after {size:,}", f"after {10 * size:,}", "ratio"]
        measure.print_table(title, header, steps + wholes)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200, "".join(sys.argv[2:]))
