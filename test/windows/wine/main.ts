/** `npm run test:wine`: runs tests in Node for Windows, under Wine. Arguments go to Vitest, in place of the whole tier. */

import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { BLENDER, REPO, removeFolder, temporaryFolder } from "../../support/blender.js";
import { tool } from "../../support/machine.js";
import { writeWindowsProgram } from "../../support/windows-program.js";
import { startBridge } from "./bridge.js";
import { Drives } from "./drives.js";
import { shortfalls } from "./shortfalls.js";

/** What runs, and the fewest tests that must pass there. */
const TIER = {
  "test/unit/": 690,
  "test/mocked/": 60,
  "test/blender/publishing.test.ts": 20,
  "test/blender/source-copies.test.ts": 5,
  "test/blender/watch.test.ts": 19,
  "test/blender/watch-command.test.ts": 3,
  "test/slow/preview-server.test.ts": 16,
  "test/windows/": 3,
};
/** These are arithmetic, which is the same on every system, and under Wine each file takes seconds to import. */
const ARITHMETIC = `blend-weights body* combo-cancels controller* correct-turns early-reductions math overlap player
  pose-maths reduce-clip retarget timeline vertex-*`.split(/\s+/);
const NOT_COPIED = /^(node_modules|\.git|\.clipwright|out)$/;
const TIME_LIMIT_MS = 20 * 60_000;

const wine = tool("wine") ?? refuse("Wine is not installed.");
const programs = resolve(process.env.CLIPWRIGHT_TEST_WINDOWS ?? "");
const [node, launcher] = ["node.exe", "**/pip/_vendor/distlib/t64.exe"].map(
  (pattern) =>
    globSync(pattern, { cwd: programs, absolute: true })[0] ??
    refuse(`CLIPWRIGHT_TEST_WINDOWS must name a folder with Node, Python and pip for Windows. It has no ${pattern}.`),
);

const work = temporaryFolder();
const [prefix, checkout, log, report] = ["prefix", "checkout", "log", "report.json"].map((name) => join(work, name));
const drives = new Drives(prefix);
const bridge = await startBridge(BLENDER, drives);
try {
  await Promise.all([inWine(["wineboot", "--init"]), checkOut()]);
  process.exitCode = (await runTests(process.argv.slice(2))) ? 0 : 1;
} finally {
  // It ends the programs of this prefix alone.
  await inWine(["wineboot", "--kill"]);
  bridge.close();
  removeFolder(work);
}

function refuse(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Packages with native code differ on Windows, so it has a copy of the repository with its own. */
async function checkOut(): Promise<void> {
  cpSync(REPO, checkout, { recursive: true, filter: (path) => !NOT_COPIED.test(relative(REPO, path)) });
  const flags = ["--os=win32", "--cpu=x64", "--include=dev", "--ignore-scripts", "--prefer-offline", "--no-audit"];
  await execa("npm", ["ci", ...flags], { cwd: checkout });
}

/** Its output goes to `log`, since a Windows program cannot write to a pipe from Linux. */
function inWine(args: string[], env: Record<string, string> = {}, cwd = work) {
  // Windows would not find Linux's certificates, and Node would say so on stderr.
  const linuxOnly = { NODE_EXTRA_CA_CERTS: undefined, TMPDIR: undefined };
  const settings = { WINEPREFIX: prefix, WINEDEBUG: "-all", LC_ALL: "C.UTF-8", XDG_RUNTIME_DIR: work, NO_COLOR: "1" };
  return execa("sh", ["-c", 'exec "$@" >"$0" 2>&1', log, wine, ...args], {
    cwd,
    env: { ...linuxOnly, ...settings, ...env },
    stdin: "ignore",
    reject: false,
    timeout: TIME_LIMIT_MS,
  });
}

async function runTests(chosen: string[]): Promise<boolean> {
  const { toWindows, toLinux } = drives;
  // The tests' projects are on another drive than the code, in a folder that is named as users' folders are.
  const temp = "C:\\users\\Zoë Ng\\Temp";
  const blender = "C:\\Program Files\\Bridged Blender\\blender.exe";
  for (const folder of [toLinux(temp), join(toLinux(blender), "..")]) mkdirSync(folder, { recursive: true });
  for (const name of ["TEMP", "TMP"]) await inWine(["reg", "add", "HKCU\\Environment", "/v", name, "/d", temp, "/f"]);
  const client = toWindows(join(checkout, "test/windows/wine/blender-client.mjs"));
  writeWindowsProgram(toLinux(blender), launcher, toWindows(node), client);
  writeFileSync(`${toLinux(blender)}.json`, JSON.stringify(bridge.address));

  const reporters = ["--reporter=default", "--reporter=json", `--outputFile=${toWindows(report)}`];
  const leftOut = ARITHMETIC.map((name) => `--exclude=test/unit/${name}.test.ts`);
  const files = chosen.length > 0 ? chosen : [...Object.keys(TIER), ...leftOut];
  const env = {
    CLIPWRIGHT_BLENDER: blender,
    // The slow tests' tools are Linux programs. Here, the counts in TIER guard against skips.
    CLIPWRIGHT_TEST_NO_SKIPS: "",
    CLIPWRIGHT_TEST_WINDOWS: toWindows(programs),
    CLIPWRIGHT_TEST_LAUNCHER: toWindows(launcher),
  };
  const { failed } = await inWine(
    [node, "node_modules/vitest/vitest.mjs", "run", ...reporters, ...files],
    env,
    checkout,
  );
  console.log(readFileSync(log, "utf8"));
  if (failed || !existsSync(report)) return false;
  const tooFew = chosen.length > 0 ? [] : shortfalls(JSON.parse(readFileSync(report, "utf8")), TIER);
  for (const sentence of tooFew) console.error(sentence);
  return tooFew.length === 0;
}
