from collections.abc import Callable
from typing import Any, NewType

Handle = NewType("Handle", object)
Options = tuple[int, int, bool, bool, bool, bool, bool]
Finder = Callable[[str], tuple[str, str] | None]
Fields = dict[str, Any]
VERSION: str

def new_engine(
    rows: tuple[tuple[int, str, object], ...],
    loader: list[str] | Finder,
    bundle: bytes | None,
    limits: dict[str, int],
) -> Handle: ...
def compile(
    engine: Handle, name: str, source: str | None, options: Options, key_file: str | None
) -> Handle: ...
def render(template: Any, /, *args: Any, **data: Any) -> str: ...
def pack(engine: Handle, templates: dict[str, Handle]) -> bytes: ...
def bundle_names(engine: Handle) -> list[str]: ...
def check(
    engine: Handle, name: str, source: str | None, options: Options, data: object, state: object
) -> dict[str, Any]: ...
def new_chat(engine: Handle, name: str, config: object) -> tuple[Handle, dict[str, Any]]: ...
def new_tokenizer(engine: Handle, encode: Callable[[str, bool], Any], cache: int) -> Handle: ...
def apply_chat(
    chat: Handle,
    conversation: object,
    arguments: object,
    wanted: int,
    tokenizer: Handle | None,
    spans: bool,
) -> Fields: ...
def study_chat(chat: Handle, arguments: object = ...) -> Any: ...
def new_parser(chat: Handle, conversation: object, arguments: object) -> Handle: ...
def feed_parser(parser: Handle, piece: str | bytes, is_last: bool, message: bool) -> Any: ...
def new_session(
    engine: Handle,
    *,
    store: object = None,
    tools: list[Any] | None = None,
    now: int | None = None,
    conversation: str | None = None,
    project: str | None = None,
    run_id: str | None = None,
    node: str | None = None,
    input: str | None = None,
    language: str | None = None,
    grants: int = 0,
    dry_run: bool = False,
    root: str | None = None,
    link_base: str | None = None,
    search_url: str | None = None,
    search_key: str | None = None,
    model_url: str | None = None,
    model_key: str | None = None,
    key_file: str | None = None,
    budget: int = 0,
    budget_step: int = 0,
    tokenizer: Handle | None = None,
) -> Handle: ...
def run_template(
    session: Handle, template: Handle, data: object, messages: bool, spans: bool
) -> Fields: ...
def make_request(session: Handle, prompt: object, api: int) -> dict[str, Any]: ...
def call_command(session: Handle, name: str, arguments: object) -> Fields: ...
def hand_back(
    session: Handle, id: str | None, name: str | None, result: object, error: str | None
) -> Fields: ...
def exchange_state(session: Handle, json: str | None) -> str: ...
def compose(
    session: Handle,
    *,
    fragment: str | None,
    options: Options | None,
    data: object,
    lists: bool,
    **folders: str | None,
) -> Any: ...
def begin_reply(
    session: Handle,
    shown: list[str | None],
    streams: bool,
    thinking: bool,
    raw: bool,
    syntax: int,
    model: Handle | None,
    model_arguments: object,
) -> None: ...
def feed_reply(session: Handle, piece: str | bytes, is_answer: bool) -> None: ...
def end_reply(session: Handle, truncated: bool) -> Fields: ...
def check_state(engine: Handle, state: object) -> None: ...
def open_store(session: Handle, path: str) -> Handle: ...
def back_up_store(session: Handle, store: Handle, path: str) -> None: ...
def delete_conversation(session: Handle, store: Handle, id: str) -> None: ...
def list_conversations(session: Handle, store: Handle) -> list[str]: ...
