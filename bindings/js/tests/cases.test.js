// Runs the project's cases that need no host. tests/run_cases.py describes their keys.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseArgs } from "node:util";

import { Conversation, DictLoader, Environment, json, Template, TemplateError } from "cantrip";

import { eventsOf, expected, NOW } from "./support.js";

/** The errors of what the package leaves out. */
const NEEDS_HOST = /which the JavaScript package does not have|no table of names/;
const text = { type: "string" };
const flag = { type: "boolean" };
const FLAGS = {
  allow: text,
  budget: text,
  format: text,
  input: text,
  now: text,
  "dry-run": flag,
  "max-nesting": text,
  "max-steps": text,
  thinking: flag,
  truncated: flag,
};

const inCamelCase = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
const number = (digits) => digits && Number(digits);

/** What is expected has come through JSON, which has rounded its large integers. */
function withNumbers(value) {
  return JSON.parse(
    JSON.stringify(value, (_, item) => (typeof item === "bigint" ? Number(item) : item)),
  );
}

/** Whether `actual` is `wanted`, but for more keys in its mappings. */
function covers(actual, wanted) {
  if (Array.isArray(wanted)) {
    return (
      actual?.length === wanted.length && wanted.every((item, index) => covers(actual[index], item))
    );
  }
  if (typeof wanted === "object" && wanted !== null) {
    return Object.entries(wanted).every(([key, item]) => covers(actual?.[key] ?? null, item));
  }
  return withNumbers(actual) === wanted;
}

function judge(given, result, conversation) {
  for (const [key, view] of [
    ["expect", "text"],
    ["history", "history"],
    ["display", "display"],
  ]) {
    if (key in given) {
      assert.equal(result[view], given[key]);
    }
  }
  if (given.calls) {
    const calls = eventsOf(result, "command").map(({ name, args }) => ({ name, args }));
    assert.deepEqual(withNumbers(calls), given.calls);
  }
  assert.ok(covers(conversation.export(), given.after ?? {}), "the state differs");
  let next = 0;
  for (const wanted of given.events ?? []) {
    next = result.events.findIndex((event, index) => index >= next && covers(event, wanted)) + 1;
    assert.ok(next > 0, `no event ${JSON.stringify(wanted)} in its place`);
  }
}

/** Each way to run a case: a function that takes a conversation, and gives the result. */
function waysOf(given, flags) {
  const isAgent = ["state", "stage", "reply"].some((key) => key in given);
  const options = {
    dialect: given.dialect ?? (isAgent ? "agent" : "jinja"),
    stage: given.stage,
    limits: { nesting: number(flags["max-nesting"]), steps: number(flags["max-steps"]) },
    ...Object.fromEntries((given.options ?? []).map((name) => [inCamelCase(name), true])),
  };
  if ("reply" in given) {
    const { format, thinking, truncated } = flags;
    const inUnits = given.reply.split("");
    const inBytes = [...Buffer.from(given.reply)].map((byte) => Uint8Array.of(byte));
    return [given.reply, inUnits, inBytes].map((pieces) => ({
      environment: () => new Environment(options),
      run(conversation) {
        if (flags.input) {
          conversation.render(new Template(""), {}, { input: flags.input });
        }
        return conversation.reply(pieces, { format, thinking, truncated });
      },
    }));
  }
  const fromSource = () =>
    new Environment({
      ...options,
      loader: new DictLoader({ ...given.files, case: given.template }),
    });
  const fromBundle = () =>
    new Environment({
      ...options,
      bundle: fromSource().bundle(["case"]),
      loader: new DictLoader(given.files ?? {}),
    });
  const run = (conversation) => {
    const template = conversation.environment.getTemplate("case");
    return conversation.render(template, json(given.data ?? "{}"), {
      input: flags.input,
      budget: number(flags.budget),
    });
  };
  return ("error" in given ? [fromSource] : [fromSource, fromBundle]).map((environment) => ({
    environment,
    run,
  }));
}

/** False if the case turns out to need the host. */
async function check(given) {
  const { values: flags } = parseArgs({ args: given.args ?? [], options: FLAGS });
  for (const { environment, run } of waysOf(given, flags)) {
    let conversation;
    let result;
    try {
      conversation = new Conversation(environment(), {
        state: given.state && json(given.state),
        allow: flags.allow?.split(","),
        dryRun: flags["dry-run"],
        now: flags.now ? new Date(flags.now) : NOW,
      });
      result = await run(conversation);
    } catch (error) {
      if (NEEDS_HOST.test(error.message)) {
        return false;
      }
      if (!("error" in given && error instanceof TemplateError)) {
        throw error;
      }
      for (const part of [given.error].flat()) {
        // The command line names a template by its path, and a limit by its flag.
        const wanted = part.replaceAll("src/", "").replace("--max-", "limits.");
        assert.ok(error.report.includes(wanted), `${wanted} is not in ${error.report}`);
      }
      continue;
    }
    if (eventsOf(result, "error").some(({ message }) => NEEDS_HOST.test(message))) {
      return false;
    }
    assert.ok(!("error" in given), "it did not fail");
    judge(given, result, conversation);
  }
  return true;
}

test("the project's cases", async () => {
  const needsFolder = (given) =>
    "root" in given || /folder|link-base/.test([given.error, given.args]);
  const cases = expected("cases").filter((given) => !needsFolder(given));
  const failures = [];
  let needingHost = 0;
  for (const given of cases) {
    try {
      needingHost += (await check(given)) ? 0 : 1;
    } catch (error) {
      failures.push(`${given.file}: ${given.name}: ${error.message.slice(0, 400)}`);
    }
  }
  assert.deepEqual(failures, []);
  assert.ok(
    needingHost < cases.length / 10,
    `${needingHost} of ${cases.length} cases need the host`,
  );
});
