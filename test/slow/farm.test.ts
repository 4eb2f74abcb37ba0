import { chmodSync, cpSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { BLENDER, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CLI, readManifest, run, snapshot, writeFiles } from "../support/cli.js";
import { tool } from "../support/machine.js";
import { writeRoster } from "../support/roster.js";
import { useTwoBlenders } from "../support/two-blenders.js";

useTwoBlenders();

const root = temporaryFolder();
const [alone, farm] = [join(root, "alone"), join(root, "ëlse where", "farm")];
const WORKFLOW = join(REPO, "docs/examples/github-nightly.yml");
const isWindows = process.platform === "win32";

const actionlint = tool("actionlint");

/** A copy of the roster, with Clipwright among its packages. */
function checkOut(project: string): void {
  cpSync(join(alone, "characters"), join(project, "characters"), { recursive: true });
  const launcher = `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`;
  writeFiles(project, { "package.json": "{}", "node_modules/.bin/clipwright": launcher });
  chmodSync(join(project, "node_modules/.bin/clipwright"), 0o755);
  symlinkSync(REPO, join(project, "node_modules/clipwright"), "junction");
}

beforeAll(async () => {
  await writeRoster(join(alone, "characters"), 40);
  expect((await run(alone)).of("built")).toHaveLength(40);
});
afterAll(() => removeFolder(root));

test("40 characters are the same bytes alone and as three shards, elsewhere and in other locales", async () => {
  checkOut(farm);
  const machines = [
    { LC_ALL: "tr_TR.UTF-8", TZ: "Asia/Istanbul" },
    { LC_ALL: "de_DE.UTF-8", TZ: "Pacific/Auckland" },
    { LC_ALL: "C", TZ: "UTC" },
  ];
  for (const [index, env] of machines.entries()) {
    const n = index + 1;
    const flags = ["--shard", `${n}/3`, "--out", `s${n}`, "--cache-dir", `cache${n}`, "--jobs", String(n)];
    const shard = await run(farm, ["build", ...flags], env);
    expect([shard.status, shard.findings()]).toEqual([0, []]);
    expect(shard.of("built").length).toBeGreaterThan(0);
  }
  expect((await run(farm, ["merge", "s3", "s1", "s2"])).status).toBe(0);
  expect(Object.keys(snapshot(join(farm, "out")))).toHaveLength(81);
  expect(snapshot(join(farm, "out"))).toEqual(snapshot(join(alone, "out")));
});

test("last night's shard does not pass for tonight's", async () => {
  const night = (id: string) => ({ CLIPWRIGHT_RUN_ID: id });
  const shard = (n: number, id: string) =>
    run(alone, ["build", "characters/c000.blend", "--shard", `${n}/2`, "--out", `../night${n}`], night(id));
  const merged = async (id: string) => {
    const { status, findings } = await run(root, ["merge", "night1", "night2", "--out", "nights"], night(id));
    return [status, ...findings().map(({ message }) => message)];
  };
  await Promise.all([shard(1, "tuesday"), shard(2, "monday")]);
  expect(await merged("tuesday")).toEqual([
    2,
    'night2 is not of the run "tuesday": it has the run id "monday".',
    "Shard 2/2 is missing.",
  ]);
  expect(await merged("")).toEqual([2, expect.stringMatching(/^night2 .* it has the run id "monday"/)]);
  await shard(2, "tuesday");
  expect(await merged("tuesday")).toEqual([0]);
  expect((await merged("wednesday"))[0]).toBe(2);
});

test("a shard that is killed does not pass for the whole one that was there", async () => {
  const args = ["build", "--shard", "1/3", "--out", "s1", "--cache-dir", "empty", "--reporter", "json"];
  const shard = execa(process.execPath, [CLI, ...args], {
    cwd: farm,
    env: { CLIPWRIGHT_BLENDER: BLENDER },
    reject: false,
  });
  shard.stdout.on("data", (lines) => String(lines).includes('"built"') && shard.kill("SIGKILL"));
  expect((await shard).isTerminated).toBe(true);
  const merged = await run(farm, ["merge", "s1", "s2", "s3"]);
  expect(merged.status).toBe(2);
  expect(merged.findings()[0].message).toMatch(/^s1 .* did not finish/);
});

test("one broken .blend fails alone, with status 1 and 39 published", async () => {
  const project = join(root, "broken");
  checkOut(project);
  writeFiles(project, {
    "characters/c007.blend": readFileSync(join(alone, "characters/c007.blend")).subarray(0, 2000),
  });
  const result = await run(project, ["build", "--cache-dir", "../alone/.clipwright/cache"]);
  expect([result.status, result.of("failed")]).toMatchObject([1, [{ character: "c007" }]]);
  const { c007: _, ...others } = readManifest(join(alone, "out")).characters;
  expect(Object.keys(others)).toHaveLength(39);
  expect(readManifest(join(project, "out")).characters).toEqual(others);
});

test.skipIf(!actionlint)("actionlint accepts the workflow", async () => {
  const { all, exitCode } = await execa(actionlint ?? "", [WORKFLOW], { all: true, reject: false });
  expect([all, exitCode]).toEqual(["", 0]);
});

test.skipIf(isWindows)("the workflow's commands give the output, a summary and a preview", async () => {
  const project = join(root, "workflow");
  checkOut(project);
  cpSync(join(alone, ".clipwright"), join(project, ".clipwright"), { recursive: true });
  const { jobs } = parse(readFileSync(WORKFLOW, "utf8"));
  const runJob = async ({ steps }: { steps: { run?: string }[] }, env: Record<string, string>) => {
    const options = { cwd: project, env: { CLIPWRIGHT_BLENDER: BLENDER, npm_config_offline: "true", ...env } };
    for (const { run = "" } of steps)
      if (/^(npx clipwright|cat) /.test(run)) await execa("bash", ["-ec", run], options);
  };
  writeFiles(project, { "shards/.keep": "" });
  const matrix: number[] = jobs.shard.strategy.matrix.shard;
  for (const shard of matrix) {
    await runJob(jobs.shard, { SHARD: `${shard}/${matrix.length}` });
    renameSync(join(project, "shard"), join(project, `shards/shard-${shard}`));
  }
  await runJob(jobs.merge, { GITHUB_STEP_SUMMARY: "summary.md" });
  expect(readFileSync(join(project, "summary.md"), "utf8")).toContain("# Clipwright: 40 built");
  expect(JSON.parse(readFileSync(join(project, "costs.json"), "utf8")).costs).toHaveLength(40);
  for (const out of ["out", "preview/out"]) expect(snapshot(join(project, out))).toEqual(snapshot(join(alone, "out")));
});

test.skipIf(isWindows)("the cron line builds, from another folder and with cron's PATH", async () => {
  const project = join(root, "cron");
  checkOut(project);
  cpSync(join(alone, ".clipwright"), join(project, ".clipwright"), { recursive: true });
  cpSync(join(REPO, "docs/examples/nightly.mjs"), join(project, "nightly.mjs"));
  writeFiles(project, { "pipeline.config.ts": `export default ${JSON.stringify({ blender: BLENDER })};` });
  const [, line] = /```cron\n(?:\S+ ){5}(.*)/.exec(readFileSync(join(REPO, "docs/farm.md"), "utf8")) ?? [];
  const command = line.replace("/usr/bin/node", process.execPath).replaceAll("/srv/game", project);
  await execa("/bin/sh", ["-c", command], { cwd: root, extendEnv: false, env: { HOME: root, PATH: "/usr/bin:/bin" } });
  const [, report] =
    /^Status 0: 40 built, 0 failed. See (.*)\.$/m.exec(readFileSync(join(project, "nightly.log"), "utf8")) ?? [];
  expect(readFileSync(join(project, report), "utf8")).toContain("# Clipwright: 40 built");
});
