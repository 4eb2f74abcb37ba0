// Makes a fresh clone ready: packages, compiled code, and a Blender. Plain JavaScript, since it runs first.
import "../src/cli/check-node.mjs";
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** @param {string} path */
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string[]} args */
function npm(...args) {
  // npm's own script, because on Windows `npm` is a batch file that needs a shell.
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath ?? "", ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) npm("ci", "--include=dev");

const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).map((name) => join("src", name));
const compiled = Math.min(modified("dist/index.js"), modified("schemas/manifest.schema.json"));
if (sources.some((path) => modified(path) > compiled)) npm("run", "compile");

const { ensureBlender } = await import("./ensure-blender.mjs");
process.exitCode = (await ensureBlender()) ? 0 : 3;
