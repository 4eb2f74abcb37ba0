import { cpSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openLibrary, Player } from "../../src/runtime/index.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, sha256, writeFiles } from "../support/cli.js";
import { damaged, toBytes, toMembers } from "../support/damage.js";
import { tool } from "../support/machine.js";
import { randomCases } from "../support/random-cases.js";
import { type Case, publishData, runCase, SHARED } from "../support/runtime-cases.js";
import { expectedTicks, playerSteps, TIMING_CASES, TIMING_DATA, ticksIn } from "../support/timing-cases.js";

const DOTNET = tool("dotnet") ?? "";
const PACKAGE = join(REPO, "integrations/csharp");
const root = temporaryFolder();
afterAll(() => removeFolder(root));

const env = {
  DOTNET_ROOT: dirname(DOTNET),
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};
const load = async (folder: string, id: string) =>
  (await openLibrary((path) => readFileSync(join(root, folder, path)))).loadFrameData(id);

async function ask<Answer = unknown[][]>(folder: string, id: string, cases: Case[] | "allocations"): Promise<Answer> {
  writeFiles(root, { "cases.json": JSON.stringify(cases) });
  const args = ["program/Cases.dll", folder, id, cases === "allocations" ? cases : "cases.json"];
  return JSON.parse((await execa(DOTNET, args, { cwd: root, env })).stdout);
}

/** Sines differ between platforms in their last bit, so travel is compared to nine places, and its checksum not at all. */
function rounded(answers: unknown[]): string {
  return JSON.stringify(answers, (_, value) => {
    if (typeof value === "number") return Number.isInteger(value) ? value : Math.round(value * 1e9) / 1e9;
    return Array.isArray(value) && value[0] >= 2 ** 52 && value.slice(-4).some(Boolean) ? value.with(1, 0) : value;
  });
}

test("every file of the Unity package has a .meta file, with an id of its own", () => {
  const files = readdirSync(PACKAGE, { recursive: true, encoding: "utf8" }).filter(
    (name) => !name.startsWith("Project~"),
  );
  const ids = files
    .filter((name) => !name.endsWith(".meta"))
    .map((name) => /^guid: [0-9a-f]{32}$/m.exec(readFileSync(join(PACKAGE, `${name}.meta`), "utf8"))?.[0]);
  expect(new Set(ids.filter(Boolean)).size).toBe(files.length / 2);
});

describe.skipIf(!DOTNET)("the C# library, built for .NET Standard 2.1 beside the generated file", () => {
  beforeAll(async () => {
    for (const folder of ["integrations/csharp", "test/csharp", "characters/brawler"])
      cpSync(join(REPO, folder), join(root, folder), { recursive: true });
    const [, using, example] =
      /```csharp\n(using Clipwright.*)([^`]*)/.exec(readFileSync(join(REPO, "docs/csharp.md"), "utf8")) ?? [];
    writeFiles(root, {
      "test/csharp/Manual.cs": `${using} static class Manual { public static void Example() {${example}} }`,
      "pipeline.config.ts": 'export default { spec: "platform-fighter", csharp: "test/csharp/Characters.cs" };',
      // It needs no package, so it asks no server.
      "nuget.config": "<configuration><packageSources><clear /></packageSources></configuration>",
    });
    expect((await run(root)).status).toBe(0);
    const flags = ["--configuration", "Release", "--output", "program", "--disable-build-servers"];
    await execa(DOTNET, ["build", "test/csharp", ...flags], { cwd: root, env });
    publishData(join(root, "shared"), SHARED.data);
    publishData(join(root, "timings"), TIMING_DATA);
  });

  test("runs the manual's example", async () => {
    const { stdout } = await execa(DOTNET, ["program/Cases.dll"], { cwd: root, env });
    expect(stdout.split(/\r?\n/).slice(-2)).toEqual(["active", expect.stringMatching(/^\d+$/)]);
  });

  test("gives the answers of the table of timing cases", async () => {
    const answers = await ask("timings", "dummy", TIMING_CASES.map(playerSteps));
    expect(answers.map(ticksIn)).toEqual(TIMING_CASES.map(expectedTicks));
  });

  test("answers the shared cases as JavaScript does", async () => {
    const character = await load("shared", "dummy");
    const answers = await ask("shared", "dummy", SHARED.cases);
    expect(answers.map(rounded)).toEqual(SHARED.cases.map((one) => rounded(runCase(character, one))));
  });

  test.each([
    ["out", "brawler", 10_000],
    ["shared", "dummy", 3000],
    ["timings", "dummy", 1000],
  ])("answers random inputs as JavaScript does, for %s/%s", async (folder, id, inputs) => {
    const character = await load(folder, id);
    const cases = randomCases(character.data, inputs, true);
    for (const [index, answer] of (await ask(folder, id, cases)).entries())
      expect(rounded(answer), cases[index].name).toEqual(rounded(runCase(character, cases[index])));
  });

  test("restores a snapshot from JavaScript, and refuses one that is changed", async () => {
    const player = new Player(await load("out", "brawler"));
    player.play("Jab", { frame: 4 });
    const snapshot = [...player.save()];
    const restoring = (numbers: number[]): Case[] => [
      { name: "", do: [["restore", numbers], ["where"], ["window"], ["generated", "Jab", 4]] },
    ];
    expect(await ask("out", "brawler", restoring(snapshot))).toEqual([[["Jab", 4, "Jab", 4], "active", "active"]]);
    expect(await ask("out", "brawler", restoring(snapshot.with(3, 5)))).toContain("is changed");
  });

  test("allocates nothing in a tick, with events, boxes, hits and rollback", async () => {
    const { bytes, events, hits } = await ask<Record<string, number>>("out", "brawler", "allocations");
    expect(Math.min(events, hits)).toBeGreaterThan(20);
    expect(bytes).toBe(0);
  });

  test("names a wrong id, a wrong state, a damaged file and a later format", async () => {
    expect(await ask("out", "brawl", [])).toBe('The manifest has no character "brawl". It has: brawler.');
    expect(await ask("out", "brawler", [{ name: "", do: [["play", "Jabb"]] }])).toContain(
      'no state or clip "Jabb". It has: Jab,',
    );
    publishData(join(root, "later"), { formatVersion: 3 });
    expect(await ask("later", "dummy", [])).toContain("is in format 3");
    writeFiles(root, { "later/dummy.json": "{" });
    expect(await ask("later", "dummy", [])).toContain("is not the file that the manifest lists");
    writeFiles(root, { "later/manifest.json": "<html>" });
    expect(await ask("later", "dummy", [])).toContain("manifest.json is damaged");
  });

  test("loads or refuses a damaged manifest, and a damaged data file that the manifest vouches for", async () => {
    const [manifest, data] = ["manifest.json", "dummy.json"].map((name) => readFileSync(join(root, "shared", name)));
    const versionsOf = (whole: Buffer) =>
      [...toBytes(whole, 100), ...toMembers(whole, 200)].map((damage) => damaged(whole, damage));
    const builds = [
      ...versionsOf(manifest).map((bytes) => [bytes, data]),
      ...versionsOf(data).map((bytes) => [manifest.toString().replaceAll(sha256(data), sha256(bytes)), bytes]),
    ];
    for (const [index, [listing, own]] of builds.entries())
      writeFiles(join(root, `damaged/${index}`), { "manifest.json": listing, "dummy.json": own });
    const options = { cwd: root, env: { ...env, DOTNET_GCHeapHardLimit: "20000000" }, timeout: 90_000 };
    expect(JSON.parse((await execa(DOTNET, ["program/Cases.dll", "damaged"], options)).stdout)).toEqual([]);
  });
});
