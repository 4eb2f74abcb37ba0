/** Puts the add-on into a Godot project, or takes it out. */

import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { sha256 } from "../cache/digest.js";
import { printable } from "../diagnostics/display.js";
import { failure, writeFailure } from "../diagnostics/failure.js";
import { inPackage } from "../package/in-package.js";

const ADDON = "addons/clipwright";
const SHIPPED = inPackage(`integrations/godot/${ADDON}`);
const PLUGIN = `res://${ADDON}/plugin.cfg`;
/** The hash and the path of each file that was installed. Godot passes over names that start with a dot. */
const RECORD = ".installed";
const KEPT = ".replaced";
const ENABLED = /(?<=^\[editor_plugins\]\s+enabled=PackedStringArray\()(?:"(?:[^"\\]|\\.)*"|[\s,])*/m;

export async function godotAddon(action: "install" | "remove", project: string): Promise<void> {
  const settings = join(project, "project.godot");
  if (!existsSync(settings))
    throw failure(
      "usage",
      "no-godot-project",
      `${project} has no project.godot.`,
      "Give the folder that has that file.",
    );
  const installs = action === "install";
  try {
    const kept = await replaceFiles(join(project, ADDON), installs ? await glob("**", { cwd: SHIPPED }) : []);
    await writeFile(settings, withPlugin(await readFile(settings, "utf8"), installs));
    if (kept.length > 0) console.log(`These had other contents, and are kept in ${ADDON}/${KEPT}: ${kept.join(", ")}`);
  } catch (thrown) {
    throw writeFailure(thrown, project);
  }
  const done = installs ? "is installed and turned on in" : "is removed from";
  console.log(printable(`The add-on ${done} ${project}. If Godot has the project open, reload it.`));
}

/** Returns the files that were moved aside, because they are not as they were installed. */
async function replaceFiles(folder: string, shipped: string[]): Promise<string[]> {
  const record = join(folder, RECORD);
  const installed = existsSync(record) ? (await readFile(record, "utf8")).split(/\r?\n/) : [];
  const wanted = new Map<string, Buffer>();
  for (const file of shipped.sort()) wanted.set(file, await readFile(join(SHIPPED, file)));
  const lines = [...wanted].map(([file, bytes]) => lineOf(file, bytes));

  const kept: string[] = [];
  for (const file of await glob("**", { cwd: folder })) {
    if (!wanted.has(file) && !installed.some((line) => line.endsWith(` ${file}`))) continue;
    const bytes = await readFile(join(folder, file));
    if (![...installed, ...lines].includes(lineOf(file, bytes))) {
      await rename(join(folder, file), await withFolder(join(folder, KEPT, `${file}.${sha256(bytes).slice(0, 8)}`)));
      kept.push(file);
    }
    // Scenes refer to a script by the id in its .uid file, so that stays for as long as the script does.
    if (!wanted.has(file)) for (const gone of [file, `${file}.uid`]) await rm(join(folder, gone), { force: true });
  }
  for (const [file, bytes] of wanted) await writeFile(await withFolder(join(folder, file)), bytes);
  await (lines.length > 0 ? writeFile(record, `${lines.join("\n")}\n`) : rm(record, { force: true }));
  return kept;
}

/** Git may have changed the ends of lines. */
function lineOf(file: string, bytes: Buffer): string {
  return `${sha256(bytes.toString().replaceAll("\r\n", "\n"))} ${file}`;
}

async function withFolder(path: string): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  return path;
}

function withPlugin(settings: string, isOn: boolean): string {
  const listed = ENABLED.exec(settings)?.[0];
  const own = JSON.stringify(PLUGIN);
  if ((listed ?? "").includes(own) === isOn) return settings;
  if (listed === undefined) return `${settings.trimEnd()}\n\n[editor_plugins]\n\nenabled=PackedStringArray(${own})\n`;
  const others = (listed.match(/"(?:[^"\\]|\\.)*"/g) ?? []).filter((plugin) => plugin !== own);
  return settings.replace(ENABLED, () => [...others, ...(isOn ? [own] : [])].join(", "));
}
