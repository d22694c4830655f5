"""An agent's turn: prompts, requests, budgets, replies and the stores."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cantrip
import chat_apis
import checkpoints
import jsonschema
import reply
import stores
from langchain_core.messages import convert_to_messages, convert_to_openai_messages, trim_messages
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from . import inputs
from .case import Case, Timers, benching, calling, in_node, running, saved

Json = dict[str, Any]
SYSTEM = inputs.text_of(200) + " The customer is %s."
SOURCE = SYSTEM % "{{ sys.task.customer }}" + "{% messages sys.transcript() %}"
RECENT = "{% messages sys.transcript()[-10:] %}"
ENVIRONMENT = cantrip.Environment()


def state_of(messages: list[Json]) -> Json:
    conversation = cantrip.Conversation()
    conversation.reply("<set:task.customer>Ada</set:task.customer>")
    return conversation.export() | {"transcript": messages}


def with_langchain(messages: list[Json], tools: list[Json], budget: int) -> Callable[[], Json]:
    """Its history is already converted to its own objects."""
    parts = [("system", SYSTEM % "{customer}"), MessagesPlaceholder("history")]
    template, history = ChatPromptTemplate(parts), convert_to_messages(messages)

    def request() -> Json:
        whole = template.format_messages(customer="Ada", history=history)
        if budget:
            keeping = {"include_system": True, "start_on": "human"}
            whole = trim_messages(whole, max_tokens=budget, token_counter="approximate", **keeping)
        offered = [convert_to_openai_tool(tool) for tool in tools]
        return {"messages": convert_to_openai_messages(whole), "tools": offered}

    return request


def request(api: str, budget: int, scale: int, folder: Path) -> Timers:
    """Forty messages and ten tools. A budget of 6,000 has room for about half of the messages."""
    messages, tools = inputs.messages_of(40 * scale), inputs.tools_of(10 * scale)
    state, template = state_of(messages), cantrip.Template(SOURCE)
    options: Json = {"tools": tools, "request": api}
    words = [saved(folder / "t", SOURCE), f"--request={api}"]
    words += ["--state", saved(folder / "s.json", state)]
    words += ["--tools", saved(folder / "t.json", tools)]
    if budget:
        options["budget"] = budget * scale
        words.append(f"--budget={budget * scale}")
    conversation = cantrip.Conversation(state=state)
    return Timers(
        benching(*words),
        running("render", *words),
        calling(lambda: conversation.render(template, **options).request()),
        in_node("request", source=SOURCE, state=state, options=options),
        calling(with_langchain(messages, tools, budget * scale)) if api == "openai" else None,
    )


def text_reply(text: str, is_streamed: bool, folder: Path) -> Timers:
    words = ["--chunk=4"] * is_streamed + [str(saved(folder / "reply", text))]
    pieces = inputs.pieces_of(text) if is_streamed else text
    return Timers(
        benching("--work=reply", *words),
        running("reply", *words),
        calling(lambda: cantrip.Conversation(ENVIRONMENT).reply(pieces)),
        in_node("reply", pieces=pieces),
    )


def commands(words: int, scale: int, folder: Path) -> Timers:
    """Three commands, after so many words of prose."""
    text = (inputs.text_of(words, wide=True) + reply.short_reply(reply.TOOLS)) * scale
    timers = text_reply(text, False, folder)
    timers.peer = calling(partial(reply.baseline, text))
    return timers


def streamed_commands(scale: int, folder: Path) -> Timers:
    return text_reply(reply.short_reply(reply.TOOLS) * scale, True, folder)


def spells(scale: int, folder: Path) -> Timers:
    lines = (f"<set:task.v{n}>{inputs.text_of(10)}</set:task.v{n}>\n" for n in range(10 * scale))
    thinking = f"<think>{inputs.text_of(300 * scale)}</think>"
    return text_reply(thinking + "".join(lines), False, folder)


def read_with_sdk(lines: list[str]) -> object:
    """As its `stream` helper does."""
    state = ChatCompletionStreamState()
    for line in lines:
        state.handle_chunk(ChatCompletionChunk.construct(**json.loads(line.removeprefix("data: "))))
    return state.current_completion_snapshot


def api_answer(api: str, is_streamed: bool, scale: int, folder: Path) -> Timers:
    """A hundred words of thinking, a hundred of text and three calls."""
    whole, events = chat_apis.answer(api, 100 * scale, 3 * scale)
    if api == "openai":
        events = [event | {"object": "chat.completion.chunk"} for event in events]
        events[-1]["choices"][0]["index"] = 0
    lines = [f"data: {json.dumps(one)}\n\n" for one in events]
    pieces = lines if is_streamed else [json.dumps(whole)]
    timers = Timers(
        command=running("reply", f"--format={api}", saved(folder / "answer", "".join(pieces))),
        python=calling(lambda: cantrip.Conversation(ENVIRONMENT).reply(pieces, format=api)),
        javascript=in_node("reply", pieces=pieces, options={"format": api}),
    )
    if api == "openai" and is_streamed:
        timers.peer = calling(partial(read_with_sdk, pieces))
    elif api == "openai":
        timers.peer = calling(lambda: ChatCompletion.construct(**json.loads(pieces[0])))
    return timers


def checked_call(scale: int, folder: Path) -> Timers:
    """One call, whose arguments are thirty records."""
    kinds = {"id": "integer", "name": "string", "score": "number", "done": "boolean"}
    members: Json = {name: {"type": kind} for name, kind in kinds.items()}
    members["team"] = {"enum": ["red", "green", "Blue"]}
    members["tags"] = {"type": "array", "items": {"type": "string"}, "uniqueItems": True}
    record = {"type": "object", "properties": members, "required": ["id", "name"]}
    schema = {"type": "object", "properties": {"records": {"type": "array", "items": record}}}
    tools = [{"name": "save", "inputSchema": schema}]
    arguments = json.dumps({"records": inputs.records_of(30 * scale)})
    call = {"id": "c", "function": {"name": "save", "arguments": arguments}}
    answer = {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [call]}}]}
    words = ["--tools", saved(folder / "t.json", tools), saved(folder / "answer", answer)]
    validator = jsonschema.Draft202012Validator(schema)
    return Timers(
        command=running("reply", "--format=openai", *words),
        python=calling(lambda: cantrip.Conversation(ENVIRONMENT).reply(answer, tools=tools)),
        javascript=in_node("reply", pieces=answer, options={"tools": tools}),
        peer=calling(lambda: validator.validate(json.loads(arguments))),
    )


def history_of(scale: int) -> Json:
    conversation = cantrip.Conversation()
    for _ in range(50 * scale):
        stores.turn(conversation)
    return conversation.export()


def turn_in_memory(scale: int, folder: Path) -> Timers:
    state = history_of(scale)
    turn = {"question": stores.QUESTION, "answer": stores.ANSWER}
    return Timers(
        benching(saved(folder / "t", RECENT), "--state", saved(folder / "s.json", state)),
        python=calling(checkpoints.ours(None, state)),
        javascript=in_node("turn", source=RECENT, state=state, **turn),
        peer=calling(checkpoints.theirs(InMemorySaver(), state)),
    )


def turn_in_sqlite(scale: int, folder: Path) -> Timers:
    state, path = history_of(scale), folder / "ours.db"
    words = [saved(folder / "t", RECENT), "--db", path, "--conversation=c", "--request=openai"]
    connection = sqlite3.connect(folder / "theirs.db", check_same_thread=False)
    return Timers(
        benching(*words),
        running("render", *words, "--input", stores.QUESTION),
        calling(checkpoints.ours(cantrip.Store(path), state)),
        peer=calling(checkpoints.theirs(SqliteSaver(connection), state)),
    )


def cases() -> Iterator[Case]:
    yield Case("a request for openai; LangChain", partial(request, "openai", 0))
    yield Case("a request within a budget; LangChain", partial(request, "openai", 6000))
    for api in ("responses", "anthropic"):
        yield Case(f"a request for {api}", partial(request, api, 0))
    yield Case("a reply with commands; regular expressions", partial(commands, 0))
    yield Case("a reply that is mostly prose; regular expressions", partial(commands, 2000))
    yield Case("a streamed reply with commands", streamed_commands)
    yield Case("a reply with thinking and spells", spells)
    for api in chat_apis.APIS:
        peer = "; its SDK" if api == "openai" else ""
        yield Case(f"a whole answer of {api}{peer}", partial(api_answer, api, False))
        yield Case(f"a streamed answer of {api}{peer}", partial(api_answer, api, True))
    yield Case("a call checked against its schema; jsonschema", checked_call)
    yield Case("a turn in memory; LangGraph", turn_in_memory)
    yield Case("a turn in SQLite; LangGraph", turn_in_sqlite)
