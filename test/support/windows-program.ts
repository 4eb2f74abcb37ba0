import { readFileSync, writeFileSync } from "node:fs";

/** The end record of a zip file with no entries. The launcher looks for its `#!` line just before the zip. */
const EMPTY_ZIP = Buffer.concat([Buffer.from("PK\x05\x06"), Buffer.alloc(18)]);

/**
 * Writes an .exe that runs a script in Node, since Windows cannot start a script. `launcher` is pip's `t64.exe`, which
 * passes on its pipes and its exit status, and takes the script with it when it is killed. The script's first argument
 * is the .exe. `node` and `script` are Windows paths.
 */
export function writeWindowsProgram(path: string, launcher: string, node: string, script: string): void {
  writeFileSync(path, Buffer.concat([readFileSync(launcher), Buffer.from(`#!"${node}" "${script}"\n`), EMPTY_ZIP]));
}
