// Makes dist/playground.html, in the project's folder, from the package that has been built.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { buildSync } from "esbuild";

const FOLDER = import.meta.dirname;
const TARGET = join(FOLDER, "../../../dist");

function bundle(name, define) {
  const options = {
    entryPoints: [join(FOLDER, name)],
    bundle: true,
    minify: true,
    write: false,
    define,
  };
  return buildSync(options).outputFiles[0].text;
}

const script = bundle("page.ts", { WORKER_CODE: JSON.stringify(bundle("worker.ts")) });
const notices = readFileSync(join(FOLDER, "../NOTICES.md"), "utf8");
const page = readFileSync(join(FOLDER, "index.html"), "utf8")
  .replace("{{ hash }}", createHash("sha256").update(script).digest("base64"))
  .replace("<!-- {{ style }} -->", () => `<style>${bundle("style.css")}</style>`)
  .replace("<!-- {{ script }} -->", () => `<script>${script}</script>\n<!--\n${notices}-->`);
mkdirSync(TARGET, { recursive: true });
writeFileSync(join(TARGET, "playground.html"), page);
