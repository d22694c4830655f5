import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import * as cantrip from "cantrip";
import { Conversation, DictLoader, Environment, json, Markup, Template } from "cantrip";

import { folderWith, PROGRAM, PROJECT } from "./support.js";

const render = (source, data, options) =>
  new Template(source, { dialect: "jinja", ...options }).render(data);

class Order {
  #secret = "hidden";
  _internal = "hidden";
  id = 7;
  get total() {
    return this.#secret.length;
  }
  times(factor) {
    return this.id * factor;
  }
}

const VALUES = [
  ["{{ x }}", [null, true, 1, 1.5, -0.25, "a"], "[None, True, 1, 1.5, -0.25, 'a']"],
  ["{{ x }}", [2 ** 31, -(2 ** 53) + 1, 1e21, NaN], "[2147483648, -9007199254740991, 1e+21, nan]"],
  ["{{ x[0] + 1 }} {{ x[1] }}", [2n ** 60n, 2n ** 64n], "1152921504606846977 18446744073709551616"],
  [
    "{{ x }}",
    json('{"2": 1.0, "1": 12345678901234567890}'),
    "{'2': 1.0, '1': 12345678901234567890}",
  ],
  [
    "{{ x }} {{ x[2] }}",
    new Map([
      [2, "b"],
      ["a", null],
    ]),
    "{2: 'b', 'a': None} b",
  ],
  ["{{ x | join }}", new Set(["a", "b"]), "ab"],
  ["{{ x | sum }}", Float64Array.of(1.5, 2), "3.5"],
  ["{{ x }} {{ x.getUTCFullYear() }}", new Date(0), "1970-01-01T00:00:00.000Z 1970"],
  ["{{ x | tojson }}", { a: undefined, b: [undefined] }, '{"b": [null]}'],
  [
    "{{ x.a }}",
    {
      get a() {
        return 1;
      },
    },
    "1",
  ],
  ["{{ x.a }}", runInNewContext("({ a: [1] })"), "[1]"],
  [
    "{{ x.twice() }}",
    {
      n: 2,
      twice() {
        return 2 * this.n;
      },
    },
    "4",
  ],
  ["{{ x(1, b=2) }}", (...all) => JSON.stringify(all), '[1,{"b":2}]'],
  ["{{ x.id }} {{ x.total }} {{ x.times(2) }} {{ x }}", new Order(), "7 6 14 {'id': 7}"],
  ["{{ x._internal }}{{ x.constructor }}{{ x.__proto__ }}", new Order(), ""],
  ["{{ x }} {{ x | length }}", "é中😀\ufeff", "é中😀\ufeff 4"],
  ["{{ x }}", "a\ud800b", "a\ufffdb"],
  ["{{ x }}", "长".repeat(100_000), "长".repeat(100_000)],
];

test("JavaScript's values are data", () => {
  for (const [source, x, wanted] of VALUES) {
    assert.equal(render(source, { x }), wanted);
  }
  assert.equal(
    render("{{ a }}{{ b }}", { a: "<", b: new Markup("<") }, { autoescape: true }),
    "&lt;<",
  );
  assert.equal(render("{{ a }}", new Map([["a", 1]])), "1");
});

test("what cannot be a value throws, and says where it is", () => {
  const cycle = { list: [] };
  cycle.list.push(cycle);
  assert.throws(() => render("{{ x }}", { x: [Promise.resolve()] }), /at x\.0: a promise/);
  assert.throws(() => render("{{ x }}", { x: cycle }), /at x\.list\.0.*cycle/);
  assert.throws(() => render("{{ x }}", { x: Symbol() }), /at x: a symbol/);
  assert.throws(() => render("{{ x() }}", { x: async () => 1 }), /a promise/);
  assert.throws(() => render("", json("{")), cantrip.DataError);
});

test("a key of the data cannot reach a prototype", () => {
  const seen = [];
  render("{{ keep(x) }}", { keep: (x) => seen.push(x), x: json('{"__proto__": {"polluted": 1}}') });
  assert.equal(seen[0].polluted, undefined);
  assert.deepEqual(Object.keys(seen[0]), ["__proto__"]);
});

test("an error has its class and its place, and the next call works", () => {
  const mine = new RangeError("mine");
  const fail = () => {
    throw mine;
  };
  const again = () => render("{{ again() }}", { again });
  const FAILURES = [
    [() => render("a\n{% if %}"), { name: "TemplateSyntaxError", line: 2 }],
    [() => render("{{ a.b }}"), { name: "UndefinedError", column: 6 }],
    [() => render("{{ x.length }}", { x: [] }, { strict: true }), /\| length/],
    [() => render("{% include 'gone' %}"), cantrip.TemplateNotFound],
    [() => render("{{ range(99) | list }}", {}, { limits: { steps: 9 } }), /limits\.steps/],
    [() => render("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"), cantrip.LimitError],
    [() => render("{{ '\\N{DIGIT ONE}' }}"), /\\N.*\\u/],
    [() => render("", {}, { trimBlock: true }), { name: "TypeError", message: /trimBlock/ }],
    [() => render("{{ fail() }}", { fail }), (error) => error === mine],
    [again, /stack/],
    [
      () => new Conversation().render(new Template("<read_file>a.txt</read_file>")),
      /JavaScript package does not have/,
    ],
  ];
  for (const [work, wanted] of FAILURES) {
    assert.throws(work, wanted);
    assert.equal(render("{{ 1 + x }}", { x: 1 }), "2");
  }
});

test("an environment has functions and a loader, and sees changes to them", () => {
  const sources = { page: "{% include 'part' %} {{ 3 is big }}", part: "{{ site | shout('!') }}" };
  const environment = new Environment({
    dialect: "jinja",
    loader: new DictLoader(sources),
    filters: { shout: (text, mark) => text.toUpperCase() + mark },
    tests: { big: (number) => number > 2 },
    globals: { site: "home" },
  });
  const page = environment.getTemplate("page");
  assert.equal(page.render(), "HOME! True");
  sources.part = "{{ site }}";
  environment.globals.site = "away";
  assert.equal(page.render(), "away True");
  assert.deepEqual(environment.listTemplates(), ["page", "part"]);
  assert.deepEqual(environment.check("page").includes, ["part"]);
});

test("a notice reaches the program", () => {
  const notices = [];
  new Template("{{ nmae }}", { onNotice: (notice) => notices.push(notice) }).render({
    name: "Ada",
  });
  assert.match(notices[0].message, /nmae/);
});

test("the clock is the local one", (context) => {
  context.mock.timers.enable({ apis: ["Date"], now: Date.UTC(2026, 0, 1, 12) });
  for (const [zone, time] of [
    ["Asia/Kolkata", "17:30"],
    ["America/New_York", "07:00"],
  ]) {
    process.env.TZ = zone;
    assert.equal(render("{{ strftime_now('%H:%M') }}", {}, { dialect: "chat" }), time);
  }
});

test("bundles pass between the command line and the package", (context) => {
  const sources = {
    "a.jinja": "{% include 'b.jinja' %} {{ n * 1.5 }}",
    "b.jinja": "{{ name | upper }}",
  };
  const folder = folderWith(context, { ...sources, "data.json": '{"name": "é", "n": 3}' });
  const run = (...words) => execFileSync(PROGRAM, words, { cwd: folder, encoding: "utf8" });
  run("compile", "a.jinja", "--label", "v1", "-o", "theirs.ctb");
  const environment = new Environment({ bundle: readFileSync(join(folder, "theirs.ctb")) });
  const prompt = new Conversation(environment).render(environment.getTemplate("a.jinja"), {
    name: "é",
    n: 3,
  });
  assert.deepEqual([prompt.text, prompt.template.label], ["É 4.5", "v1"]);

  const ours = new Environment({ loader: new DictLoader(sources) }).bundle(["a.jinja"], {
    label: "v2",
  });
  writeFileSync(join(folder, "ours.ctb"), ours);
  const result = JSON.parse(
    run("render", "a.jinja", "data.json", "--bundle", "ours.ctb", "--json"),
  );
  assert.deepEqual([result.text, result.template.label], ["É 4.5", "v2"]);
  assert.throws(() => new Environment({ bundle: ours.subarray(0, 10) }), cantrip.BundleError);
});

test("bundles of the released formats load", () => {
  for (const name of ["format-1.ctb", "format-2.ctb"]) {
    const environment = new Environment({
      bundle: readFileSync(join(PROJECT, "tests/bundles", name)),
    });
    const names = environment.listTemplates();
    assert.ok(names.length > 0);
    for (const template of names) {
      assert.match(environment.getTemplate(template).disassemble(), /RETURN/);
    }
  }
});

test("cantrip/init takes a compiled module, and no code is made from strings", () => {
  const script = `
    import { readFileSync } from "node:fs";
    import { init, Template } from "cantrip/init";
    init(new WebAssembly.Module(readFileSync(new URL(import.meta.resolve("cantrip/cantrip.wasm")))));
    console.log(new Template("{{ 6 * 7 }}").render());`;
  const words = [
    "--disallow-code-generation-from-strings",
    "--input-type=module",
    "--eval",
    script,
  ];
  assert.equal(
    execFileSync(process.execPath, words, { cwd: import.meta.dirname, encoding: "utf8" }),
    "42\n",
  );
});
