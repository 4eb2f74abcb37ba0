import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { replaceFile } from "../../src/cache/rename.js";
import { ClipwrightError } from "../../src/diagnostics/failure.js";
import { Publisher } from "../../src/output/publish/publisher.js";
import { readManifest, snapshot, writeFiles } from "../support/cli.js";
import { firstRelease, folderForTest, mismatches, secondRelease } from "../support/releases.js";

type Fails = (call: string, paths: string[]) => boolean;
const disk = vi.hoisted((): { fails?: Fails } => ({}));

vi.mock("node:fs/promises", async (original) => {
  const files = await original<Record<string, (...args: unknown[]) => Promise<unknown>>>();
  const failing =
    (call: string) =>
    async (...args: unknown[]) => {
      const paths = args.slice(0, call === "writeFile" ? 1 : 2).map((path) => String(path).replaceAll("\\", "/"));
      if (disk.fails?.(call, paths)) throw Object.assign(new Error("EIO: i/o error"), { code: "EIO" });
      return files[call](...args);
    };
  const calls = ["mkdir", "writeFile", "rename", "link", "copyFile", "rm", "rmdir"];
  return { ...files, ...Object.fromEntries(calls.map((call) => [call, failing(call)])) };
});

afterEach(() => {
  disk.fails = undefined;
});

const renamesTo =
  (end: string): Fails =>
  (call, [, to]) =>
    call === "rename" && to.endsWith(end);
const published = (out: string) => Object.entries(snapshot(out)).filter(([name]) => !name.startsWith(".staging"));

async function folderWith(hashedNames: boolean, ...releases: ReturnType<typeof firstRelease>[]): Promise<string> {
  const out = folderForTest();
  for (const release of releases) await new Publisher(out, hashedNames).publish(release);
  return out;
}

describe.each([false, true])("with hashedNames %s", (hashedNames) => {
  test.each(["that step alone", "every step from there on"])(
    "whichever step of a publish fails, and %s, the next build mends it",
    async (extent) => {
      const start = await folderWith(hashedNames, firstRelease("ant"));
      const clean = await folderWith(hashedNames, secondRelease("ant"));
      let refusals = 0;
      // The last round is the one that ends before the step that is to fail.
      for (let failAt = 1, steps = 0; failAt <= steps + 1; failAt++) {
        const out = folderForTest();
        cpSync(start, out, { recursive: true });
        steps = 0;
        disk.fails = () => ++steps === failAt || (steps > failAt && extent !== "that step alone");
        const outcome = await new Publisher(out, hashedNames).publish(secondRelease("ant")).catch((thrown) => thrown);
        disk.fails = undefined;
        if (outcome !== true) {
          refusals++;
          expect(outcome).toBeInstanceOf(ClipwrightError);
          expect(outcome.fault).toBe("machine");
          if (extent === "that step alone") expect(published(out), `step ${failAt}`).toEqual(published(start));
        }

        const next = new Publisher(out, hashedNames);
        await next.recover();
        expect(mismatches(out), `step ${failAt}`).toEqual([]);
        await next.publish(secondRelease("ant"));
        expect(snapshot(out), `step ${failAt}`).toEqual(snapshot(clean));
      }
      expect(refusals).toBeGreaterThan(10);
    },
  );
});

test.each(["ant.glb", "ant.json", "SK.fbx"])("while %s cannot be replaced, other characters go on", async (name) => {
  const out = await folderWith(false, firstRelease("ant"), firstRelease("bee"));
  const [publisher, before] = [new Publisher(out, false), snapshot(join(out, "ant"))];
  disk.fails = renamesTo(`ant/${name}`);
  await expect(publisher.publish(secondRelease("ant"))).rejects.toThrow(join(out, "ant", name));
  expect(await publisher.publish(secondRelease("bee"))).toBe(true);
  expect([snapshot(join(out, "ant")), mismatches(out)]).toEqual([before, []]);
  expect(readdirSync(out).sort()).toEqual(["ant", "bee", "manifest.json"]);
});

test("on a disk without hard links, a change is taken back all the same", async () => {
  const out = await folderWith(false, firstRelease("ant"));
  const before = snapshot(out);
  disk.fails = (call, paths) => call === "link" || renamesTo("manifest.json")(call, paths);
  await expect(new Publisher(out, false).publish(secondRelease("ant"))).rejects.toThrow("manifest.json");
  expect(snapshot(out)).toEqual(before);
});

test("a change that was cut off, and cannot be finished, is taken back and its character marked stale", async () => {
  const out = await folderWith(false, firstRelease("ant"));
  const before = snapshot(join(out, "ant"));
  let isCutOff = false;
  disk.fails = (call, paths) => (isCutOff ||= renamesTo("ant.json")(call, paths));
  await expect(new Publisher(out, false).publish(secondRelease("ant"))).rejects.toThrow();
  expect(mismatches(out)).toEqual(["ant/ant.glb"]);

  disk.fails = renamesTo("ant.json");
  await new Publisher(out, false).publish(firstRelease("bee"));
  expect([snapshot(join(out, "ant")), mismatches(out)]).toEqual([before, []]);
  expect(Object.values(readManifest(out).characters).map(({ stale }) => stale)).toEqual([true, undefined]);
});

test("a file that could not be removed is kept if it has been published again since", async () => {
  const out = await folderWith(true, firstRelease("ant"));
  const before = snapshot(out);
  disk.fails = (call, [path]) => call === "rm" && path.endsWith(".glb");
  for (const release of [secondRelease("ant"), firstRelease("ant")]) await new Publisher(out, true).publish(release);
  disk.fails = undefined;
  await new Publisher(out, true).recover();
  expect(snapshot(out)).toEqual(before);
});

test.each(["writeFile", "rename"])(
  "a lone file stays as it was, with no draft beside it, if %s fails",
  async (step) => {
    const folder = folderForTest();
    writeFiles(folder, { "names.ts": "old" });
    disk.fails = (call) => call === step;
    await expect(replaceFile(join(folder, "names.ts"), "new")).rejects.toThrow(/Could not write to .*names\.ts/);
    expect([readdirSync(folder), readFileSync(join(folder, "names.ts"), "utf8")]).toEqual([["names.ts"], "old"]);
  },
);

// Windows lets only some users make a link to a file.
// Windows lets only administrators and developers make a link to a file.
test.skipIf(process.platform === "win32")("a lone file is replaced where its link leads", async () => {
  const folder = folderForTest();
  writeFiles(folder, { "shared/baseline.json": "old" });
  symlinkSync(join(folder, "shared/baseline.json"), join(folder, "baseline.json"));
  await replaceFile(join(folder, "baseline.json"), "new");
  expect(readFileSync(join(folder, "shared/baseline.json"), "utf8")).toBe("new");
});
