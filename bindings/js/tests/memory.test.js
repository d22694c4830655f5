// Nobody frees anything by hand, and these loops give no finalizer a chance to run.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { ChatTemplate, Conversation, Environment, memorySize, Template } from "cantrip";

import { PACKAGE } from "./support.js";

/** Does the work `count` times, and then as often again. The second half must take no more memory. */
async function assertFlat(count, work) {
  const sizes = [];
  for (let half = 0; half < 2; half++) {
    for (let index = 0; index < count; index++) {
      const pending = work(index);
      if (pending instanceof Promise) {
        await pending;
      }
    }
    sizes.push(memorySize());
  }
  assert.equal(sizes[1], sizes[0]);
}

test("a million renders", async () => {
  const template = new Template(
    "{% for item in items %}{{ item.name | upper }} {{ mark() }}{% endfor %}",
  );
  await assertFlat(500_000, (index) =>
    template.render({ items: [{ name: `é${index}` }], mark: () => "!" }),
  );
});

test("renders that fail", async () => {
  const template = new Template("{{ a.b.c }}", { dialect: "jinja" });
  await assertFlat(10_000, () => assert.throws(() => template.render({ a: "x".repeat(999) })));
});

test("templates, environments and conversations that are dropped", async () => {
  const first = new Template("{{ 1 + n }}");
  const kept = new Conversation();
  await kept.reply("Kept.");
  await assertFlat(30_000, (index) => new Template(`{{ n + ${index} }}`).render({ n: 1 }));
  await assertFlat(500, () =>
    new Environment({ filters: { same: (x) => x } }).fromString("{{ 1 | same }}").render(),
  );
  await assertFlat(500, () =>
    new ChatTemplate("{{ messages[0].content }}").render([{ role: "user", content: "a" }]),
  );
  await assertFlat(8_000, () =>
    new Conversation().render(first, { n: 1 }, { input: "Hello" }).reply("Hi"),
  );
  assert.equal(first.render({ n: 1 }), "2");
  assert.equal(kept.export().transcript[0].content, "Kept.");
});

test("the module stays under 560 kB gzipped", () => {
  assert.ok(gzipSync(readFileSync(join(PACKAGE, "dist/cantrip.wasm"))).length <= 560_000);
});
