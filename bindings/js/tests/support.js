// What several test files share.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const PACKAGE = join(import.meta.dirname, "..");
export const PROJECT = join(PACKAGE, "../..");
export const PROGRAM = process.env.CANTRIP ?? join(PROJECT, "build/cantrip");
/** The clock of tests/oracle.py. */
export const NOW = new Date("2026-08-04T14:30:25");

/** Runs expected.py. */
export function expected(...words) {
  const script = join(import.meta.dirname, "expected.py");
  const options = { encoding: "utf8", maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(process.env.PYTHON ?? "python3", [script, ...words], options));
}

/** A folder with these files, which is removed when the test ends. */
export function folderWith(test, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "cantrip-"));
  test.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** A whole answer of Chat Completions. Each call is `[id, name, arguments]`. */
export function answer(content, ...calls) {
  const message = { role: "assistant", content };
  if (calls.length > 0) {
    message.tool_calls = calls.map(([id, name, args]) => ({
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }));
  }
  return {
    choices: [{ index: 0, message, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
  };
}

export function eventsOf(result, type) {
  return result.events.filter((event) => event.type === type);
}
