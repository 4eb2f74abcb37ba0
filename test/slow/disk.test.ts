import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BLENDER, removeFolder, temporaryFolder } from "../support/blender.js";
import { CLI, run, snapshot } from "../support/cli.js";
import { needed } from "../support/machine.js";
import { place, writeSmallVersions } from "../support/versions.js";

const root = temporaryFolder();
const [versions, built] = [join(root, "versions"), join(root, "built")];
const mounting = await execa("unshare", ["-m", "mount", "-t", "tmpfs", "tmpfs", root], { reject: false });
const canMount = needed("the right to mount inside `unshare -m`", !mounting.failed);
let before: Record<string, string>;
let after: Record<string, string>;

/** Shell commands that put `folder` on a disk of its own, and leave `spareKb` of it free. */
const onFullDisk = (folder: string, spareKb: number) => `
  cp -a ${folder} kept && mount -t tmpfs -o size=2m tmpfs ${folder} && cp -a kept/. ${folder}
  cat /dev/zero > ${folder}/filler 2> /dev/null || truncate -s -${spareKb}K ${folder}/filler`;
const readOnly = (folder: string) => `mount --bind ${folder} ${folder} && mount -o remount,ro,bind ${folder}`;

/** Builds a changed character after `setUp`, whose mounts nothing else sees. Then builds again without them. */
async function buildAfter(name: string, setUp: string) {
  const project = join(root, name);
  cpSync(built, project, { recursive: true });
  mkdirSync(join(project, "tmp"));
  place(versions, project, { "hero.blend": "extra-bone.blend" });
  const script = `set -e; ${setUp}
    TMPDIR="$PWD/tmp" "$0" "$1" build --reporter json > events || echo $?
    cp -a out left && rm -f left/filler`;
  const options = { cwd: project, env: { CLIPWRIGHT_BLENDER: BLENDER } };
  const { stdout, stderr } = await execa("unshare", ["-m", "sh", "-c", script, process.execPath, CLI], options);
  expect(stderr).toBe("");
  const events = readFileSync(join(project, "events"), "utf8").trim().split("\n");
  const errors = events.map((line) => JSON.parse(line)).filter(({ severity }) => severity === "error");
  const { "manifest.json": _, ...files } = snapshot(join(project, "left"));
  expect(JSON.parse(readFileSync(join(project, "left/manifest.json"), "utf8")).characters).toHaveProperty("hero");

  expect((await run(project, ["build", "--out", "left"])).status).toBe(0);
  expect(snapshot(join(project, "left"))).toEqual(after);
  return { status: Number(stdout), codes: errors.map(({ code }) => code), files };
}

afterAll(() => removeFolder(root));

describe.skipIf(!canMount)("the last good files stay, the machine is blamed, and the next build repairs", () => {
  beforeAll(async () => {
    await writeSmallVersions(versions, 1);
    place(versions, root, { "hero.blend": "extra-bone.blend" });
    await run(root);
    after = snapshot(join(root, "out"));
    place(versions, built, { "hero.blend": "walk1.blend" });
    await run(built);
    before = snapshot(join(built, "out"));
    delete before["manifest.json"];
  });

  test.each([
    ["out is full", onFullDisk("out", 0), "disk-full"],
    ["out fills up half way", onFullDisk("out", 12), "disk-full"],
    ["the cache is full", onFullDisk(".clipwright", 0), "disk-full"],
    ["the temporary folder is full", onFullDisk("tmp", 0), "disk-full"],
    ["out is read-only", readOnly("out"), "not-writable"],
    ["the cache is read-only", readOnly(".clipwright"), "not-writable"],
  ])("when %s", async (name, setUp, code) => {
    expect(await buildAfter(name, setUp)).toEqual({ status: 3, codes: [code], files: before });
  });
});
