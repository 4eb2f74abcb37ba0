import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { BLENDER } from "./blender.js";

/** These stand-ins are scripts, which Windows cannot start. */
export const NO_STAND_INS = process.platform === "win32";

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
  const script = `#!${process.execPath}
    const json = Buffer.from(${JSON.stringify(JSON.stringify({ result: greeting }))});
    const lengths = Buffer.alloc(8);
    lengths.writeUInt32LE(json.length);
    process.stdout.write(Buffer.concat([Buffer.from("Blender ${version}\\n\\0clipwright\\0"), lengths, json]));
    process.stdin.once("data", () => { ${onJob} });`;
  writeFileSync(path, script, { mode: 0o755 });
  return path;
}

/** The Blender under test, behind a launcher that notes the id of each process. */
export function trackedBlender(path: string) {
  writeFileSync(path, `#!/bin/sh\necho $$ >> "$0.ids"\nexec "${BLENDER}" "$@"\n`, { mode: 0o755 });
  const started = (): number[] =>
    existsSync(`${path}.ids`) ? readFileSync(`${path}.ids`, "utf8").split("\n").filter(Boolean).map(Number) : [];
  return { path, started, running: () => started().filter(isRunning) };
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
