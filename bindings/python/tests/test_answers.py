"""Pictures, approval and the stop button, from Python."""

import json
import unittest
from typing import Any

import cantrip

PNG = b"\x89PNG\r\n\x1a\n\xff"
PICTURE = {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgr/"}


def calling(name: str) -> dict[str, Any]:
    block = {"type": "tool_use", "id": "a", "name": name, "input": {}}
    return {"type": "message", "stop_reason": "tool_use", "content": [block]}


class Answers(unittest.TestCase):
    def setUp(self) -> None:
        self.conversation = cantrip.Conversation(language="en")
        self.template = self.conversation.environment.from_string("{% messages sys.transcript() %}")

    def sent(self) -> Any:
        return self.conversation.render(self.template).request("anthropic")["messages"]

    def result_of(self, value: object) -> Any:
        def shot() -> Any:
            """Takes a screenshot."""
            return value

        self.conversation.render(self.template, input="Go.", tools=[shot]).reply(calling("shot"))
        return self.sent()[-1]["content"][0]

    def test_bytes_of_a_picture(self) -> None:
        self.assertEqual(self.result_of(PNG)["content"], [{"type": "image", "source": PICTURE}])
        first, second, third = self.result_of(["Look.", bytearray(PNG), {"n": 1}])["content"]
        self.assertEqual(
            [first["text"], second["source"], third["text"]], ["Look.", PICTURE, '{"n": 1}']
        )

    def test_other_bytes_fail_the_call(self) -> None:
        for value in (b"PK\xff", b"text", {"inner": PNG}):
            result = self.result_of(value)
            self.assertTrue(result["is_error"])
            self.assertIn("must be a PNG", result["content"])
        self.assertNotIn("\\ufffd", json.dumps(self.conversation.export()))

    def test_a_picture_as_input_and_handed_back_turns_later(self) -> None:
        part = {"type": "image", "source": PICTURE}
        prompt = self.conversation.render(
            self.template, input=["See?", part], tools=[{"name": "f"}]
        )
        prompt.reply(calling("f"))
        self.conversation.render(self.template, input="Any news?").reply("Not yet.")
        self.assertRaises(cantrip.CommandError, self.conversation.hand_back, id="a", result=b"\xff")
        self.conversation.hand_back(id="a", result=PNG)
        question, _, result, _ = self.sent()
        self.assertEqual([question["content"][1], *result["content"][0]["content"]], [part, part])

    def test_the_stop_button(self) -> None:
        reply = self.conversation.render(self.template, input="Go.").begin()
        deltas = [{"reasoning_content": "Hm."}, {"content": "Low at"}]
        shown = [event for one in deltas for event in reply.feed({"choices": [{"delta": one}]})]
        self.assertEqual([event["type"] for event in shown], ["thinking_delta", "text"])
        self.assertEqual(reply.end(truncated=True).finish, "cut")
        self.assertEqual(self.sent()[1]["content"], [{"type": "text", "text": "Low at"}])
