"""Inside the sandbox: draws the HTML on standard input, and prints a PNG of the whole page.

It speaks Chromium's DevTools protocol, since --screenshot would cut the page at the window's edge.
"""

import base64
import json
import math
import os
import shutil
import sys
from typing import Any

WIDTH = 1024
LONGEST_SIDE = 16384
MOST_PIXELS = 32 << 20
OPTIONS = """
--headless --remote-debugging-pipe --user-data-dir=/tmp/profile --disable-gpu --hide-scrollbars
--disable-dev-shm-usage --no-first-run --disable-background-networking --disable-component-update
--disable-sync --disable-quic --disable-extensions
""".split()
# The sandbox has no network and none of the host's files; this keeps the page from even asking.
PROLOGUE = (
    '<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="'
    "default-src data: blob: 'unsafe-inline' 'unsafe-eval'\">"
)
LOADED = """new Promise(done => document.readyState == 'complete' ? done()
    : addEventListener('load', done)).then(() => document.fonts.ready).then(() => 0)"""


class Browser:
    def __init__(self, program: str) -> None:
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        moves: list[tuple[Any, ...]] = [
            (os.POSIX_SPAWN_DUP2, their_input, 3),
            (os.POSIX_SPAWN_DUP2, their_output, 4),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_OPEN, 2, "/tmp/log", os.O_WRONLY | os.O_CREAT, 0o600),
        ]
        words = [program, *OPTIONS, "--host-resolver-rules=MAP * ~NOTFOUND", "about:blank"]
        os.posix_spawn(program, words, os.environ, file_actions=moves)
        os.close(their_input)
        os.close(their_output)
        self.requests = open(requests, "wb")
        self.replies = open(replies, "rb", buffering=0)
        self.pending = bytearray()
        self.session: dict[str, str] = {}

    def receive(self) -> Any:
        searched = 0
        while (end := self.pending.find(0, searched)) < 0:
            searched = len(self.pending)
            piece = self.replies.read(1 << 20)
            if not piece:
                with open("/tmp/log", errors="replace") as log:
                    sys.exit("Chromium stopped: " + log.read()[-500:])
            self.pending += piece
        message = json.loads(self.pending[:end])
        del self.pending[: end + 1]
        return message

    def send(self, number: int, method: str, **params: Any) -> None:
        request = {"id": number, "method": method, "params": params, **self.session}
        self.requests.write(json.dumps(request).encode() + b"\0")
        self.requests.flush()

    def ask(self, method: str, **params: Any) -> Any:
        self.send(1, method, **params)
        while (message := self.receive()).get("id") != 1:
            if message.get("method") == "Inspector.targetCrashed":
                sys.exit("the page crashed, most likely for lack of memory")
            if message.get("method") == "Page.javascriptDialogOpening":
                self.send(2, "Page.handleJavaScriptDialog", accept=False)
        if "error" in message:
            sys.exit(f"the page could not be drawn: {message['error']['message']}")
        return message["result"]


def draw(browser: Browser, html: str) -> bytes:
    page = browser.ask("Target.createTarget", url="about:blank")["targetId"]
    browser.session = browser.ask("Target.attachToTarget", targetId=page, flatten=True)
    browser.ask("Inspector.enable")
    browser.ask("Page.enable")
    screen = {"width": WIDTH, "deviceScaleFactor": 1, "mobile": False}
    browser.ask("Emulation.setDeviceMetricsOverride", height=WIDTH * 3 // 4, **screen)
    browser.ask("Page.setDocumentContent", frameId=page, html=PROLOGUE + html)
    browser.ask("Runtime.evaluate", expression=LOADED, awaitPromise=True)
    size = browser.ask("Page.getLayoutMetrics")["cssContentSize"]
    width, height = math.ceil(size["width"]), math.ceil(size["height"])
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        sys.exit(f"the page is too large to draw: {width} by {height} pixels")
    clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
    shot = browser.ask("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
    return base64.b64decode(shot["data"])


if __name__ == "__main__":
    chromium = shutil.which("chromium")
    if not chromium:
        sys.exit("there is no /usr/bin/chromium; install the package chromium")
    sys.stdout.buffer.write(draw(Browser(chromium), sys.stdin.read()))
