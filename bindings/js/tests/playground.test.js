// Drives the playground, opened from its file. With $SCREENSHOT, it also saves the README's picture.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launch } from "./browser.js";
import { PROJECT } from "./support.js";

const ADDRESS = pathToFileURL(join(PROJECT, "dist/playground.html")).href;
const browser = await launch();
after(() => browser.close());

/** Opens the page. The test fails if the page reports an error or loads anything else. */
async function open(
  context,
  address = ADDRESS,
  options = { viewport: { width: 1200, height: 760 } },
) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      /^(blob|data):|playground\.html$/.test(request.url()) || faults.push(request.url()),
  );
  context.after(() => assert.deepEqual(faults, []));
  await page.goto(address);
  return page;
}

async function textOf(page, selector) {
  await page.locator('#results[aria-busy="false"]').waitFor();
  return (await page.locator(selector).allTextContents()).join("|");
}

const type = (page, editor, text) => page.getByRole("textbox", { name: editor }).fill(text);
const choose = (page, name) => page.getByRole("button", { name }).click();

test("each example teaches what it says", async (context) => {
  const page = await open(context);
  assert.match(await textOf(page, "#prompt mark.data"), /A-1041\|LOST.*\{\{ 7 \* 7 \}\}/);
  assert.equal(JSON.parse(await textOf(page, "#messages"))[0].role, "system");
  assert.match(await textOf(page, "#bytecode"), /RETURN/);
  await page.getByText("Request", { exact: true }).click();
  await page.selectOption("#api", "anthropic");
  assert.match(JSON.parse(await textOf(page, "#request")).system[0].text, /^You answer/);

  await choose(page, "A command");
  assert.match(
    await textOf(page, "#processed pre"),
    /"name":"find_order","args":\{"id":"A-1041"\}/,
  );
  await choose(page, "A chat template");
  assert.equal(
    JSON.parse(await textOf(page, "#processed pre")).tool_calls[0].function.name,
    "weather",
  );
  assert.equal(await textOf(page, "#diagnostics"), "");

  await choose(page, "A spell");
  const [text, , display] = (await textOf(page, "#prompt pre")).split("|");
  assert.ok(
    text.includes("at most 20") && !display.includes("at most 20") && display.includes("Offer 900"),
  );
  if (process.env.SCREENSHOT) {
    await page.getByText("Request", { exact: true }).click();
    await page.screenshot({ path: process.env.SCREENSHOT });
  }
});

test("what is typed stays text, and a link holds it", async (context) => {
  const markup = `</script><img src=x onerror="document.title='taken'"> é😀 a+b&c=%41#`;
  const page = await open(context);
  await type(page, "template", `${markup}{{ x }}`);
  await type(page, "data", JSON.stringify({ x: markup }));
  await type(page, "reply", `${markup}!`);
  await page.waitForURL(/reply=[^&]*%21&/);
  const linked = await open(context, page.url());
  assert.equal(await textOf(linked, "#prompt mark"), `${markup}|${markup}`);
  assert.ok((await textOf(linked, "#processed pre")).startsWith(`${markup}!`));
  assert.equal(await linked.locator("#results img").count(), 0);
  assert.equal(await linked.title(), "Cantrip playground");
});

test("an error names its place, in the template or in the data", async (context) => {
  const page = await open(context);
  await type(page, "template", "😀\n😀{% fro x in y %}");
  assert.match(await textOf(page, "#diagnostics"), /^template:2:5: error: .*'for'/);
  assert.equal(await textOf(page, "#template .cm-lintRange-error"), "fro");
  await type(page, "template", "{{ x }}");
  await type(page, "data", '{"x": }');
  assert.match(await textOf(page, "#diagnostics"), /^data:1:7: error/);
});

test("a runaway template gives its error, and the page goes on", async (context) => {
  const page = await open(context);
  const loop = "{% for i in range(99999) %}";
  for (const runaway of [
    `${loop}${loop}{% endfor %}{% endfor %}`,
    "{{ 'x' * 10 ** 10 }}",
    "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
  ]) {
    await type(page, "template", runaway);
    assert.match(await textOf(page, "#diagnostics"), /limit/);
  }
  await type(page, "template", `${loop}{{ i }} {% endfor %}`);
  assert.match(await textOf(page, "#prompt pre"), /^0 1 2[^]*more characters/);
});

test("it fits a phone's screen", async (context) => {
  const page = await open(context, ADDRESS, {
    viewport: { width: 360, height: 700 },
    isMobile: true,
    hasTouch: true,
  });
  await choose(page, "A chat template");
  assert.match(await textOf(page, "#prompt"), /Is Oslo cold/);
  assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 360);
});
