import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";

export interface Machine {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
  /** Stands for `/` on macOS and Linux. */
  root: string;
}

const thisMachine = (): Machine => ({
  platform: process.platform,
  env: process.env,
  home: homedir(),
  root: "/",
});

/** Where the program is within an installation's folder or app. */
const PROGRAM: Partial<Record<NodeJS.Platform, string>> = { win32: "blender.exe", darwin: "Contents/MacOS/Blender" };

/** Finds every Blender on the machine: first on PATH, then in the usual places. Each folder's newest comes first. */
export function findExecutables(machine: Machine = thisMachine()): string[] {
  const onPath = pathFolders(machine).flatMap((folder) => entries(folder, /^blender(\.exe)?$/i));
  const versioned = pathFolders(machine).flatMap((folder) => entries(folder, /^blender-?\d[\d.]*(\.exe)?$/i));
  const steam = steamLibraries(machine).map((library) => join(library, "steamapps/common/Blender"));
  const installed = [...usualPlaces(machine), ...steam].flatMap((place) => programAt(place, machine.platform) ?? []);
  const found = [...onPath, ...versioned, ...installed].filter(isFile);
  const realPaths = found.map((path) => (isAppAlias(path) ? path : realpathSync(path)));
  return found.filter((_, index) => realPaths.indexOf(realPaths[index]) === index);
}

/** Finds the program that a user named. `named` is a path to the program, its folder or its app, or a name on PATH. */
export function resolveExecutable(named: string, machine: Machine = thisMachine()): string | undefined {
  // Windows shortcuts point at the launcher, which starts Blender on a new console, where our pipes do not reach it.
  const given = machine.platform === "win32" ? named.replace(/(?<=blender)-launcher(?=(\.exe)?$)/i, "") : named;
  if (basename(given) !== given) return programAt(given, machine.platform);
  const names = machine.platform === "win32" ? [given, `${given}.exe`] : [given];
  const inFolders = [...pathFolders(machine), "."].flatMap((folder) => names.map((name) => resolve(folder, name)));
  return inFolders.find(isFile) ?? programAt(resolve(given), machine.platform);
}

/** The Microsoft Store lets other programs start only Blender's launcher, and not the `blender.exe` behind it. */
export const STORE_BLENDER_ADVICE =
  "The Blender from the Microsoft Store cannot be run by other programs. Install Blender from blender.org as well: the two can stay side by side.";

export function hasStoreBlender({ env }: Machine = thisMachine()): boolean {
  return Boolean(env.LOCALAPPDATA && isFile(join(env.LOCALAPPDATA, "Microsoft/WindowsApps/blender-launcher.exe")));
}

function programAt(place: string, platform: NodeJS.Platform): string | undefined {
  const program = PROGRAM[platform] ?? "blender";
  return [place, join(place, program), join(place, "Blender.app", program)].find(isFile);
}

function pathFolders({ env }: Machine): string[] {
  return (env.PATH ?? env.Path ?? "").replaceAll('"', "").split(delimiter).filter(Boolean);
}

function usualPlaces({ platform, env, home, root }: Machine): string[] {
  // Only folders count. A file in these places is a download, or a user's script that must not be run.
  const within = (...folders: string[]): string[] =>
    folders.flatMap((folder) => entries(folder, /^blender/i)).filter((path) => !isFile(path));
  if (platform === "win32") {
    const programs = [
      env.ProgramFiles,
      env["ProgramFiles(x86)"],
      env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Programs"),
    ];
    const foundations = programs.flatMap((folder) => (folder ? [join(folder, "Blender Foundation")] : []));
    return [...within(...foundations), join(home, "scoop/apps/blender/current")];
  }
  if (platform === "darwin") return within(join(root, "Applications"), join(home, "Applications"));
  const flatpaks = [join(root, "var/lib"), join(home, ".local/share")].map((base) =>
    join(base, "flatpak/exports/bin/org.blender.Blender"),
  );
  const packaged = ["usr/bin/blender", "usr/local/bin/blender", "snap/bin/blender"].map((path) => join(root, path));
  return [...packaged, ...within(join(root, "opt"), home, join(home, "Applications")), ...flatpaks];
}

/** Steam's own folder, and the other libraries that it lists. */
function steamLibraries({ platform, env, home }: Machine): string[] {
  const homes: Partial<Record<NodeJS.Platform, string[]>> = {
    win32: [env["ProgramFiles(x86)"], env.ProgramFiles].flatMap((folder) => (folder ? [join(folder, "Steam")] : [])),
    darwin: [join(home, "Library/Application Support/Steam")],
  };
  const onLinux = [".local/share/Steam", ".steam/steam", ".var/app/com.valvesoftware.Steam/.local/share/Steam"];
  return (homes[platform] ?? onLinux.map((path) => join(home, path))).flatMap((steam) => {
    const listing = join(steam, "steamapps/libraryfolders.vdf");
    const paths = existsSync(listing) ? [...readFileSync(listing, "utf8").matchAll(/"path"\s+"([^"]+)"/g)] : [];
    return [steam, ...paths.map(([, path]) => path.replaceAll("\\\\", "\\"))];
  });
}

function entries(folder: string, pattern: RegExp): string[] {
  try {
    const names = readdirSync(folder).filter((name) => pattern.test(name));
    return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return isAppAlias(path);
  }
}

/** Windows offers a Store app, such as winget, as an alias. An alias can be run, but `stat` and `realpath` throw. */
export function isAppAlias(path: string): boolean {
  try {
    return /[\\/]Microsoft[\\/]WindowsApps[\\/].+\.exe$/i.test(path) && !lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}
