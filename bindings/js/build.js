// Makes dist/ from src/ and the module that build-module.sh has built.

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync } from "node:fs";

import { buildSync } from "esbuild";

const MODULE = "../../build/js/cantrip.wasm";

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });
execFileSync("node_modules/.bin/tsc", { stdio: "inherit" });
buildSync({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["src/index.ts", "src/init.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  define: { MODULE_BYTES: JSON.stringify(readFileSync(MODULE, "base64")) },
});
copyFileSync(MODULE, "dist/cantrip.wasm");
