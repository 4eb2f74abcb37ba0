import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { BLENDER } from "./blender.js";
import { writeWindowsProgram } from "./windows-program.js";

const isWindows = process.platform === "win32";
const { CLIPWRIGHT_TEST_LAUNCHER: launcher = "" } = process.env;

/** These stand-ins are scripts, which Windows starts only through the launcher that `npm run test:wine` names. */
export const NO_STAND_INS = isWindows && !launcher;

/** Gives the path of an executable that runs this CommonJS. */
function nodeProgram(path: string, script: string): string {
  if (!isWindows || NO_STAND_INS) {
    writeFileSync(path, `#!${process.execPath}\n${script}`, { mode: 0o755 });
    return path;
  }
  writeFileSync(`${path}.cjs`, script);
  writeWindowsProgram(`${path}.exe`, launcher, process.execPath, `${path}.cjs`);
  return `${path}.exe`;
}

/** An executable that greets as a Blender of this version, and runs the JavaScript `onJob` at its first job. */
export function fakeBlender(path: string, version: string, onJob: string): string {
  const greeting = {
    version,
    build: "fake",
    binary: path,
    hasNumpy: true,
    hasExporter: true,
    failedAddons: [],
    tempFolder: "",
  };
  const script = `
    const json = Buffer.from(${JSON.stringify(JSON.stringify({ result: greeting }))});
    const lengths = Buffer.alloc(8);
    lengths.writeUInt32LE(json.length);
    process.stdout.write(Buffer.concat([Buffer.from("Blender ${version}\\n\\0clipwright\\0"), lengths, json]));
    process.stdin.once("data", () => { ${onJob} });`;
  return nodeProgram(path, script);
}

/** The Blender under test, behind a launcher that notes the id of each process. */
export function trackedBlender(path: string) {
  const onWindows = `
    const blender = require("node:child_process").spawn(${JSON.stringify(BLENDER)}, process.argv.slice(3), { stdio: "inherit" });
    require("node:fs").appendFileSync(${JSON.stringify(`${path}.ids`)}, blender.pid + "\\n");
    blender.on("exit", (status) => process.exit(status));`;
  if (!isWindows) writeFileSync(path, `#!/bin/sh\necho $$ >> "$0.ids"\nexec "${BLENDER}" "$@"\n`, { mode: 0o755 });
  const started = (): number[] =>
    existsSync(`${path}.ids`) ? readFileSync(`${path}.ids`, "utf8").split("\n").filter(Boolean).map(Number) : [];
  return { path: isWindows ? nodeProgram(path, onWindows) : path, started, running: () => started().filter(isRunning) };
}

function isRunning(id: number): boolean {
  try {
    process.kill(id, 0);
    // In a container there may be nothing to collect an orphan that has ended.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${id}/stat`, "utf8"));
  } catch {
    return false;
  }
}
