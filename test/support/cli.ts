import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { BuildEvent, CharacterData, Diagnostic, Manifest } from "../../src/index.js";
import { BLENDER, REPO } from "./blender.js";

/** The compiled command, as users run it. */
export const CLI = join(REPO, "dist/cli/main.js");

export function clipwright(cwd: string, args: string[], env: Record<string, string | undefined> = {}) {
  // Reading a machine's own certificates can take Node longer than the rest of its start.
  const environment = { CLIPWRIGHT_BLENDER: BLENDER, NO_COLOR: "1", NODE_EXTRA_CA_CERTS: undefined, ...env };
  const flags = process.env.CLIPWRIGHT_TEST_CORES ? [`--import=${new URL("cores.mjs", import.meta.url)}`] : [];
  return execa(process.execPath, [...flags, CLI, ...args], {
    cwd,
    env: environment,
    reject: false,
    all: true,
    stdin: "ignore",
  });
}

/** Runs a command with the JSON reporter. */
export async function run(cwd: string, args: string[] = ["build"], env: Record<string, string | undefined> = {}) {
  const { exitCode: status, stdout, stderr } = await clipwright(cwd, [...args, "--reporter", "json"], env);
  if (stderr) throw new Error(`clipwright wrote to stderr:\n${stderr}`);
  const events: BuildEvent[] = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const of = <Name extends BuildEvent["event"]>(name: Name) =>
    events.filter((event): event is Extract<BuildEvent, { event: Name }> => event.event === name);
  return {
    status,
    events,
    of,
    built: (id: string) => of("built").find(({ character }) => character === id),
    /** A character's findings, or those of one code. */
    findings: (id?: string, code?: string): Diagnostic[] =>
      of("diagnostic").filter((item) => (!id || item.character === id) && (!code || item.code === code)),
  };
}

export type Run = Awaited<ReturnType<typeof run>>;

export function writeFiles(root: string, files: Record<string, string | Uint8Array>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
}

export function readManifest(out: string): Manifest {
  return JSON.parse(readFileSync(join(out, "manifest.json"), "utf8"));
}

export function readPublished(out: string, id: string): { data: CharacterData; glb: Buffer } {
  const { bundle, data } = readManifest(out).characters[id];
  return { data: JSON.parse(readFileSync(join(out, data.path), "utf8")), glb: readFileSync(join(out, bundle.path)) };
}

/** Every file under a folder, by relative path, for comparing byte for byte. */
export function snapshot(folder: string): Record<string, string> {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }).sort() : [];
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, sha256(readFileSync(join(folder, name)))]));
}

export function sha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
