import { createInterface } from "node:readline/promises";
import { execa } from "execa";
import {
  findExecutables,
  hasStoreBlender,
  resolveExecutable,
  STORE_BLENDER_ADVICE,
} from "../dist/blender/find-executables.js";

/**
 * The commands that install Blender, by package manager. Debian's build needs numpy beside it.
 * @type {Record<string, { needsRoot: boolean, commands: string[] }>}
 */
const INSTALLERS = {
  winget: { needsRoot: false, commands: ["winget install --exact --id BlenderFoundation.Blender"] },
  "apt-get": {
    needsRoot: true,
    commands: ["apt-get update", "apt-get install -y --no-install-recommends blender python3-numpy"],
  },
  dnf: { needsRoot: true, commands: ["dnf install -y blender"] },
  pacman: { needsRoot: true, commands: ["pacman -S --needed --noconfirm blender"] },
  zypper: { needsRoot: true, commands: ["zypper --non-interactive install blender"] },
  brew: { needsRoot: false, commands: ["brew install --cask blender"] },
};

/** Whether there is a Blender, after offering to install one if there was none. */
export async function ensureBlender() {
  if (process.env.CLIPWRIGHT_BLENDER || findExecutables().length > 0) return true;
  if (hasStoreBlender()) console.error(STORE_BLENDER_ADVICE);
  const [, installer] = Object.entries(INSTALLERS).find(([manager]) => resolveExecutable(manager)) ?? [];
  if (!installer) {
    console.error("Blender was not found. Install it from blender.org, or set CLIPWRIGHT_BLENDER to its path.");
    return false;
  }

  const isRoot = process.getuid?.() === 0;
  const commands = installer.commands.map((command) => (installer.needsRoot && !isRoot ? `sudo ${command}` : command));
  console.error(`Blender was not found. This installs it:\n\n  ${commands.join(" && ")}\n`);
  const agreed = process.stdin.isTTY && process.stderr.isTTY ? await ask("Run that now? [y/N] ") : isRoot;
  if (!agreed) {
    console.error("Run that, or set CLIPWRIGHT_BLENDER to a Blender's path, then try again.");
    return false;
  }
  for (const [program, ...args] of commands.map((command) => command.split(" "))) {
    const env = { DEBIAN_FRONTEND: "noninteractive" };
    if ((await execa(program, args, { stdio: "inherit", reject: false, env })).failed) break;
  }
  if (findExecutables().length > 0) return true;
  console.error("That did not install Blender. Get it from blender.org, and set CLIPWRIGHT_BLENDER to its path.");
  return false;
}

/** @param {string} question */
async function ask(question) {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(question).catch(() => "");
  terminal.close();
  return /^y/i.test(answer.trim());
}
