// Times renders from ordinary objects to a string, beside other engines: render.js [CORPUS]
// CORPUS is a folder with chat/*.jinja and conversations/*.json.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { Template as HuggingFace } from "@huggingface/jinja";
import minijinja from "minijinja-js";
import nunjucks from "nunjucks";

import { Template } from "../dist/index.js";

const WORKLOADS = join(import.meta.dirname, "../../../bench/workloads");
const ROUNDS = 7;

/** Each engine compiles a source, and gives a function that renders it. */
const engines = {
  cantrip(source, dialect) {
    const template = new Template(source, { dialect });
    return (data) => template.render(data);
  },
  huggingface(source) {
    const template = new HuggingFace(source);
    return (data) => template.render(data);
  },
  minijinja(source, dialect) {
    const environment = new minijinja.Environment();
    environment.enablePyCompat();
    environment.trimBlocks = environment.lstripBlocks = dialect === "chat";
    environment.addTemplate("t", source);
    return (data) => environment.renderTemplate("t", data);
  },
  nunjucks(source, dialect) {
    const trims = dialect === "chat";
    const environment = new nunjucks.Environment([], {
      autoescape: false,
      trimBlocks: trims,
      lstripBlocks: trims,
    });
    const template = nunjucks.compile(source, environment, undefined, true);
    return (data) => template.render(data);
  },
};
const peers = Object.keys(engines).slice(1);

/** Microseconds of processor time for one render. */
function time(render, data, milliseconds) {
  const start = process.cpuUsage();
  const end = performance.now() + milliseconds;
  let count = 0;
  for (let batch = 1; performance.now() < end; batch *= 2) {
    for (let index = 0; index < batch; index++, count++) {
      // An engine may give a rope of pieces. Reading a character joins them, as any use would.
      render(data).charCodeAt(0);
    }
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / count;
}

const median = (numbers) => numbers.toSorted((left, right) => left - right)[numbers.length >> 1];
const geometricMean = (numbers) =>
  Math.exp(numbers.reduce((sum, one) => sum + Math.log(one), 0) / numbers.length);
const withoutSpace = (text) => text.replace(/\s+/g, "");

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * Our time, and how many times as long each peer takes. A peer counts only if it gives our text,
 * white space aside, since @huggingface/jinja always trims blocks.
 */
function compare(source, dialect, data, milliseconds) {
  const ours = engines.cantrip(source, dialect);
  const expected = attempt(() => withoutSpace(ours(data)));
  if (expected === undefined) {
    return undefined;
  }
  const result = {};
  const times = [];
  for (const peer of peers) {
    const theirs = attempt(() => engines[peer](source, dialect));
    if (attempt(() => withoutSpace(theirs(data))) !== expected) {
      continue;
    }
    // Both engines are compiled by the time that they are timed.
    time(ours, data, 4 * milliseconds);
    time(theirs, data, 4 * milliseconds);
    const rounds = Array.from({ length: ROUNDS }, () => [
      time(ours, data, milliseconds),
      time(theirs, data, milliseconds),
    ]);
    times.push(...rounds.map(([own]) => own));
    result[peer] = median(rounds.map(([own, other]) => other / own));
  }
  return { microseconds: median(times), ...result };
}

function summarise(title, results) {
  for (const peer of peers) {
    const ratios = results.map((result) => result[peer]).filter(Boolean);
    const figures = `${geometricMean(ratios).toFixed(1)}×, least ${Math.min(...ratios).toFixed(1)}×`;
    console.log(`${title}, against ${peer}: ${figures}, over ${ratios.length} renders`);
  }
}

const read = (...path) => readFileSync(join(...path), "utf8");
const table = {};
for (const file of readdirSync(WORKLOADS).filter((name) => name.endsWith(".jinja"))) {
  const data = JSON.parse(read(WORKLOADS, file.replace(".jinja", ".json")));
  table[file] = compare(read(WORKLOADS, file), "jinja", data, 80);
}
console.table(
  JSON.parse(
    JSON.stringify(table, (_, value) =>
      typeof value === "number" ? Number(value.toFixed(2)) : value,
    ),
  ),
);
summarise("workloads", Object.values(table));

const corpus = process.argv[2];
if (corpus && existsSync(corpus)) {
  const filesIn = (folder, ending) =>
    readdirSync(join(corpus, folder)).filter((name) => name.endsWith(ending));
  const conversations = filesIn("conversations", ".json").map((file) =>
    JSON.parse(read(corpus, "conversations", file)),
  );
  const results = filesIn("chat", ".jinja").flatMap((file) =>
    conversations.map((data) => compare(read(corpus, "chat", file), "chat", data, 3)),
  );
  summarise("corpus", results.filter(Boolean));
}
