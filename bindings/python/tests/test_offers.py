"""Only what a prompt offered runs."""

import asyncio
import pickle
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cantrip
from cantrip import Conversation, Environment, Store, Template

PROMPT = Template("{% messages sys.transcript() %}")


def call(name: str, arguments: str = "{}") -> dict[str, Any]:
    calls = [{"id": "a", "function": {"name": name, "arguments": arguments}}]
    return {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": calls}}]}


def balance_of(owner: str) -> Callable[[], str]:
    def balance() -> str:
        """Gives the balance."""
        return owner

    return balance


def outcome(result: cantrip.Result) -> Any:
    """The call's result; or "refused"; or "reported" if it is left to the caller."""
    (event,) = result.events
    return "refused" if event["type"] == "error" else event.get("result", "reported")


class Offers(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.store = Store(Path(folder.name) / "store.db")
        self.conversation = self.worker()

    def worker(self, function: Callable[[], str] | None = None) -> Conversation:
        environment = Environment()
        environment.tool(function or balance_of("shared"))
        environment.commands["plain"] = lambda: "plain"
        return Conversation(environment, store=self.store, id="c")

    def test_a_prompt_without_tools_runs_no_native_call_and_no_tool_in_text(self) -> None:
        for tools in (None, False):
            for name in ("balance", "plain", "terminate"):
                prompt = self.conversation.render(PROMPT, tools=tools)
                self.assertEqual(outcome(self.conversation.reply(call(name))), "refused")
                self.assertEqual(outcome(prompt.reply(call(name))), "refused")
        self.assertEqual(outcome(prompt.reply("command=|<|balance()|>|")), "refused")
        self.assertEqual(outcome(prompt.reply("command=|<|plain()|>|")), "plain")

    def test_without_any_prompt_a_native_call_is_only_reported(self) -> None:
        for name in ("balance", "plain", "terminate"):
            self.assertEqual(outcome(self.conversation.reply(call(name))), "reported")

    def test_a_template_cannot_run_a_tool_but_the_program_can(self) -> None:
        environment = Environment(stage="output")
        environment.tool(balance_of("shared"))
        conversation, template = Conversation(environment), "command=|<|balance()|>|"
        with self.assertRaisesRegex(cantrip.NotAllowedError, "was not offered"):
            conversation.render(environment.from_string(template))
        self.assertEqual(conversation.call("balance", {}).text, '"shared"')

    def test_a_reply_for_another_node_runs_nothing(self) -> None:
        self.conversation.render(PROMPT, node="billing", tools=True)
        self.assertEqual(outcome(self.conversation.reply(call("balance"))), "refused")
        self.assertEqual(outcome(self.worker().reply(call("balance"), node="billing")), "shared")

    def test_each_prompt_is_answered_with_its_own_functions(self) -> None:
        first = self.conversation.render(PROMPT, node="a", tools=[balance_of("first")])
        second = self.conversation.render(PROMPT, node="a", tools=[balance_of("second")])
        self.conversation.render(PROMPT, node="b", tools=[balance_of("other node")])
        self.assertEqual(outcome(first.reply(call("balance"))), "first")
        self.assertEqual(outcome(asyncio.run(second.areply(call("balance")))), "second")
        self.assertEqual(list(first.stream(call("balance")))[0]["result"], "first")
        self.assertEqual(outcome(self.conversation.reply(call("balance"), node="a")), "second")
        self.assertEqual(len(self.conversation.export()["nodes"]["a"]["steps"]), 4)

    def test_a_tool_that_was_registered_anew_does_not_replace_the_offered_one(self) -> None:
        self.conversation.render(PROMPT, tools=True)
        self.conversation.environment.tool(balance_of("newer"))
        self.assertEqual(outcome(self.conversation.reply(call("balance"))), "shared")

    def test_a_worker_never_runs_another_function_of_that_name(self) -> None:
        def balance() -> str:
            """Gives the balance."""
            return "different"

        self.conversation.render(PROMPT, tools=[balance_of("own")])
        self.assertEqual(outcome(self.worker().reply(call("balance"))), "reported")
        self.conversation.render(PROMPT, tools=["balance"])
        self.assertEqual(outcome(self.worker(balance).reply(call("balance"))), "reported")
        self.conversation.render(PROMPT, tools=[{"name": "balance"}])
        self.assertEqual(outcome(self.conversation.reply(call("balance"))), "reported")

    def test_a_pickled_prompt_is_answered_by_a_conversation(self) -> None:
        prompt = pickle.loads(pickle.dumps(self.conversation.render(PROMPT, tools=True)))
        self.conversation.render(PROMPT)
        self.assertRaisesRegex(ValueError, "prompt=prompt", prompt.reply, call("balance"))
        self.assertEqual(outcome(self.worker().reply(call("balance"), prompt=prompt)), "shared")

    def test_a_dry_run_calls_no_function(self) -> None:
        self.conversation.render(PROMPT, tools=True)
        self.conversation.dry_run = True
        self.assertEqual(outcome(self.conversation.reply(call("balance"))), "reported")


class Settings(unittest.TestCase):
    def test_errors_name_pythons_keywords(self) -> None:
        wrong: dict[str, Callable[[], object]] = {
            "dialect= takes agent, .* not 'jinj'": lambda: Environment(dialect="jinj"),
            "did you mean 'steps'": lambda: Environment(limits={"step": 1}),
            "allow= takes .* not 'root'": lambda: Conversation(allow=["root"]).reply(""),
            "run_id= cannot be empty": lambda: Conversation().reply("", run_id=""),
            "budget_step= needs budget=": lambda: Conversation().render(PROMPT, budget_step=5),
            "did you mean 'thinking'": lambda: Conversation().reply("", thinkng=True),
        }
        for message, attempt in wrong.items():
            self.assertRaisesRegex(ValueError, message, attempt)

    def test_a_request_is_made_before_the_commit(self) -> None:
        conversation, template = Conversation(), Template("{% messages given %}")
        picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
        data = {"given": [{"role": "system", "content": [picture]}]}
        with self.assertRaises(cantrip.TemplateError):
            conversation.render(template, data, input="Hi", request="anthropic")
        self.assertEqual(conversation.export(), {})
        prompt = conversation.render(PROMPT, input="Hi", request="anthropic")
        self.assertEqual(prompt.request(), prompt.request("anthropic"))
