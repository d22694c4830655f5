// Installs the tarball in an empty project, and uses it as its README and its example say.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";

import { buildSync } from "esbuild";
import { build, preview } from "vite";

import { launch } from "./browser.js";
import { folderWith, PACKAGE, PROJECT } from "./support.js";

const read = (name) => readFileSync(join(PACKAGE, name), "utf8");
const TARBALL = join(PROJECT, `dist/cantrip-${JSON.parse(read("package.json")).version}.tgz`);
const run = promisify(execFile);

/** The code of a page's examples, and the lines that their comments say are printed. */
function examplesOf(page) {
  const code = [...page.matchAll(/^```js\n([^]*?)^```$/gm)].map(([, block]) => block).join("");
  return { code, lines: [...code.matchAll(/console\.log.*; \/\/ (.*)/g)].map(([, line]) => line) };
}

async function projectWith(context, code) {
  const root = folderWith(context, {
    "package.json": '{"type": "module"}',
    "index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
    "main.js": code,
  });
  await run("npm", ["install", "--offline", "--no-audit", TARBALL], { cwd: root });
  return root;
}

for (const name of ["README.md", "../../docs/javascript.md"]) {
  const { code, lines } = examplesOf(read(name));

  test(`the examples of ${name} run in Node, and in Chromium through Vite`, async (context) => {
    const root = await projectWith(context, code);
    const { stdout } = await run(process.execPath, ["main.js"], { cwd: root });
    assert.deepEqual(stdout.trimEnd().split("\n"), lines);

    await build({ root, logLevel: "error" });
    const server = await preview({ root, preview: { host: "127.0.0.1", port: 0 } });
    const browser = await launch();
    context.after(() => Promise.all([browser.close(), server.close()]));
    const page = await browser.newPage();
    const printed = [];
    page.on("pageerror", (error) => printed.push(error.message));
    const last = page.waitForEvent(
      "console",
      (message) => printed.push(message.text()) === lines.length,
    );
    await page.goto(server.resolvedUrls.local[0]);
    await last.finally(() => assert.deepEqual(printed, lines));
  });
}

test("the example agent talks through the openai package", async (context) => {
  const call = (id, order) => [
    {
      tool_calls: [
        { index: 0, id, type: "function", function: { name: "find_order", arguments: '{"id": ' } },
      ],
    },
    { tool_calls: [{ index: 0, function: { arguments: `${JSON.stringify(order)}}` } }] },
  ];
  const answers = [
    call("a", 1041),
    call("b", "A-1041"),
    [{ content: "It has " }, { content: "shipped." }],
  ];
  const requests = [];
  const server = createServer(async (request, response) => {
    const deltas = answers[requests.push(await json(request)) - 1];
    const finish = { delta: {}, finish_reason: deltas[0].tool_calls ? "tool_calls" : "stop" };
    response.setHeader("content-type", "text/event-stream");
    for (const choice of [...deltas.map((delta) => ({ delta })), finish]) {
      response.write(
        `data: ${JSON.stringify({ object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] })}\n\n`,
      );
    }
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());

  const outfile = join(folderWith(context), "agent.mjs");
  buildSync({
    entryPoints: [join(PACKAGE, "example/agent.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
  });
  const env = {
    OPENAI_API_KEY: "none",
    OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
  };
  const { stdout } = await run(process.execPath, [outfile, "model", "Where is A-1041?"], { env });
  assert.equal(stdout, "It has shipped.\n");
  assert.equal(
    requests[0].tools[0].function.parameters.properties.id.description,
    "such as A-1041",
  );
  const [refused, found] = requests[2].messages.filter(({ role }) => role === "tool");
  assert.match(refused.content, /id.*string/);
  assert.deepEqual(JSON.parse(found.content), { status: "shipped", total: 24.5 });
});
