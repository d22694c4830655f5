"""A model's chat template, token ids, outputs and grammars, on Qwen3's own files."""

import itertools
import json
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import cantrip
import constraints
import llguidance.hf
import measure
import outputs
import tokenizers
import transformers

from . import inputs
from .case import Case, Timers, benching, calling, in_node, running, saved

sys.path.append(str(measure.BENCH.parent / "tests/peers"))
import vocabularies  # noqa: E402

Json = dict[str, Any]
QUESTION = [{"role": "user", "content": "Where is my order?"}]


class Model:
    def __init__(self) -> None:
        self.folder = vocabularies.folder_of("qwen3")
        self.config = json.loads((self.folder / "tokenizer_config.json").read_bytes())
        self.theirs = vocabularies.load("qwen3")
        self.ours = cantrip.ChatTemplate(self.folder, tokenizer=self.theirs)
        self.vocabulary = llguidance.hf.from_tokenizer(self.theirs)


qwen3 = cache(Model)


def request_of(scale: int) -> Json:
    """Forty messages and ten tools. A call's arguments are a mapping, as transformers needs."""
    messages = inputs.messages_of(40 * scale)
    for message in messages:
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return {"messages": messages, "tools": inputs.tools_of(10 * scale)}


def prompt(method: str, option: str, scale: int, folder: Path) -> Timers:
    """Each method gives the text and more, so the peer that gives only the text is the measure."""
    model, request = qwen3(), request_of(scale)
    words = [*option.split(), model.folder, saved(folder / "request.json", request)]
    theirs = partial(
        model.theirs.apply_chat_template, request["messages"], request["tools"], tokenize=False
    )
    text = model.ours.render(request, add_generation_prompt=False)
    measure.require_same_output(method, map(measure.fingerprint, (text, theirs())))
    in_camel_case = method.replace("_s", "S")
    return Timers(
        benching("--work=chat", *words),
        running("chat", *words),
        calling(partial(getattr(model.ours, method), request)),
        in_node("chat", config=model.config, method=in_camel_case, operands=[request]),
        calling(theirs),
    )


def fitted(scale: int, folder: Path) -> Timers:
    """Half of the conversation fits."""
    model, request = qwen3(), {"messages": request_of(scale)["messages"]}
    budget = 1500 * scale
    source = saved(folder / "model.json", model.config)
    words = [f"--budget={budget}", source, saved(folder / "request.json", request)]
    estimating = cantrip.ChatTemplate(model.config)
    return Timers(
        command=running("chat", *words),
        python=calling(partial(estimating.fit, request, budget=budget)),
        javascript=in_node(
            "chat", config=model.config, method="fit", operands=[request, {"budget": budget}]
        ),
    )


def token_ids(new_messages: int | None, scale: int, folder: Path) -> Timers:
    """The last messages differ in each call; with None, all do."""
    model, request, serial = qwen3(), request_of(scale), itertools.count()
    known = len(request["messages"]) - new_messages if new_messages else 0

    def encode(tokenizer: Any, number: int) -> Any:
        messages = request["messages"][:known] + [
            one | {"content": f"{number} {one['content']}"} for one in request["messages"][known:]
        ]
        return tokenizer.apply_chat_template(messages, request["tools"])["input_ids"]

    if encode(model.ours, -1) != encode(model.theirs, -1):
        raise SystemExit("the ids differ")
    return Timers(
        python=calling(lambda: encode(model.ours, next(serial))),
        peer=calling(lambda: encode(model.theirs, next(serial))),
    )


def output_of(scale: int) -> str:
    """Three hundred words of thinking, a hundred of text and two calls."""
    calls = (
        json.dumps({"name": "find_0", "arguments": inputs.arguments_of(number)})
        for number in range(2 * scale)
    )
    text = f"<think>\n{inputs.text_of(300 * scale)}\n</think>\n\n{inputs.text_of(100 * scale)}"
    return text + "".join(f"\n<tool_call>\n{call}\n</tool_call>" for call in calls)


def parsing_words(request: Json, output: str, folder: Path) -> list[object]:
    return [qwen3().folder, saved(folder / "request.json", request), saved(folder / "out", output)]


def whole_output(scale: int, folder: Path) -> Timers:
    model, output = qwen3(), output_of(scale)
    request = {"messages": QUESTION, "tools": inputs.tools_of(10)}
    words = parsing_words(request, output, folder)
    return Timers(
        benching("--work=parse", *words),
        running("parse", *words),
        calling(partial(model.ours.parse, output, request)),
        in_node("chat", config=model.config, method="parse", operands=[output, request]),
        calling(partial(outputs.baseline, output)),
    )


def streamed_output(scale: int, folder: Path) -> Timers:
    model, output = qwen3(), output_of(scale)
    request, pieces = {"messages": QUESTION, "tools": inputs.tools_of(10)}, inputs.pieces_of(output)
    words = ["--chunk=4", *parsing_words(request, output, folder)]

    def ours() -> None:
        parser = model.ours.parser(request)
        for piece in pieces:
            parser.feed(piece)
        parser.end()

    return Timers(
        benching("--work=parse", *words),
        running("parse", "--stream", *words),
        calling(ours),
        in_node("stream", config=model.config, request=request, pieces=pieces),
    )


def output_of_ids(scale: int, folder: Path) -> Timers:
    model, request = qwen3(), {"messages": QUESTION, "tools": inputs.tools_of(10)}
    ids = model.theirs.encode(output_of(scale))
    return Timers(
        python=calling(partial(model.ours.parse, ids, request)),
        peer=calling(lambda: outputs.baseline(model.theirs.decode(ids))),
    )


def grammar(syntax: str, scale: int, folder: Path) -> Timers:
    model, request = qwen3(), {"messages": QUESTION, "tools": inputs.tools_of(10 * scale)}
    words = [f"--syntax={syntax}", model.folder, saved(folder / "request.json", request)]
    operands = [request, {"syntax": syntax}]
    return Timers(
        command=running("grammar", *words),
        python=calling(partial(model.ours.grammar, request, syntax)),
        javascript=in_node("chat", config=model.config, method="grammar", operands=operands),
    )


def compiled_grammar(scale: int, folder: Path) -> Timers:
    model, tools = qwen3(), inputs.tools_of(10 * scale)
    matcher = partial(llguidance.LLMatcher, model.vocabulary)
    return Timers(
        python=calling(lambda: matcher(model.ours.grammar(QUESTION, "lark", tools=tools))),
        peer=calling(lambda: matcher(constraints.by_hand(tools))),
    )


def first_prompt(scale: int, folder: Path) -> Timers:
    """The folder has Qwen3's template, 15,000 words and 250 added tokens."""
    words = {f"word{number}": number for number in range(15_000 * scale)}
    added = ["<|im_start|>", "<|im_end|>", *(f"<|spare_{n}|>" for n in range(250 * scale))]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "word0"))
    tokenizer.add_special_tokens(added)
    tokenizer.save(str(folder / "tokenizer.json"))
    decoder = {len(words) + n: {"content": one, "special": True} for n, one in enumerate(added)}
    config = {"chat_template": qwen3().config["chat_template"], "added_tokens_decoder": decoder}
    saved(folder / "tokenizer_config.json", config)
    load = transformers.PreTrainedTokenizerFast.from_pretrained
    return Timers(
        command=running("chat", folder, saved(folder / "request.json", QUESTION)),
        python=calling(lambda: cantrip.ChatTemplate(folder).render(QUESTION)),
        javascript=in_node("load", config=json.dumps(config), request=QUESTION),
        peer=calling(lambda: load(folder).apply_chat_template(QUESTION, tokenize=False)),
    )


def cases() -> Iterator[Case]:
    yield Case("a prompt, checked for forged turns; transformers", partial(prompt, "render", ""))
    yield Case("a prompt in segments; transformers", partial(prompt, "segments", "--segments"))
    yield Case("a prompt with spans; transformers", partial(prompt, "render_spans", "--spans"))
    yield Case("a prompt within a budget", fitted)
    yield Case("ids of a new conversation; transformers", partial(token_ids, None))
    yield Case("ids of its next turn; transformers", partial(token_ids, 2))
    yield Case("a whole output; regular expressions", whole_output)
    yield Case("a streamed output", streamed_output)
    yield Case("an output of ids; transformers and regular expressions", output_of_ids)
    yield Case("a grammar in Lark", partial(grammar, "lark"))
    yield Case("a grammar in GBNF", partial(grammar, "gbnf"))
    yield Case("a grammar, compiled by llguidance; one written by hand", compiled_grammar)
    yield Case("a model's folder and its first prompt; transformers", first_prompt)
