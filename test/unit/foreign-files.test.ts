import { cpSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Document, NodeIO } from "@gltf-transform/core";
import { describe, expect, test } from "vitest";
import { loadProject } from "../../src/config/project.js";
import { build, merge } from "../../src/index.js";
import { ownerOf } from "../../src/output/publish/ownership.js";
import { Publisher } from "../../src/output/publish/publisher.js";
import { exportSite } from "../../src/preview/server/export-site.js";
import { readManifest, snapshot, writeFiles } from "../support/cli.js";
import { firstRelease, folderForTest, mismatches, secondRelease } from "../support/releases.js";
import { STORED, storedProject, storedText } from "../support/stored.js";

const BOUGHT_MODEL = await new NodeIO().writeBinary(new Document());
const MANIFEST = storedText("standard/manifest.json");
const shards = [join(STORED, "standard")];
const refusal = (code: string, name: string) => ({
  diagnostics: expect.arrayContaining([expect.objectContaining({ code, message: expect.stringContaining(name) })]),
});

describe("someone else's file is named, and nothing changes", () => {
  test.each([
    ["a bought model", "ant.glb", BOUGHT_MODEL],
    ["any text", "ant.glb", "bought model"],
    ["a game's data", "ant.json", '{"hp":100}'],
    ["a list", "ant.json", "[1, 2]"],
    ["an FBX file", "SK.fbx", "; FBX 7.4.0 project file"],
  ])("%s at %s", async (_, name, content) => {
    const out = folderForTest();
    writeFiles(out, { [`ant/${name}`]: content });
    const before = snapshot(out);
    const publishing = new Publisher(out, false).publish(secondRelease("ant"));
    await expect(publishing).rejects.toMatchObject(refusal("foreign-file", join(out, "ant", name)));
    expect(snapshot(out)).toEqual(before);
  });

  test.each([
    ["with a byte order mark", '\ufeff{"name":"My web app"}'],
    ["in UTF-16", Buffer.from('\ufeff{"name":"My web app"}', "utf16le")],
    ["with a comment", '// mine\n{"name":"My web app"}'],
    ["with a trailing comma", '{"name":"My web app",}'],
    ["with a formatVersion of its own", '{"formatVersion":1,"name":"My pack"}'],
    ["that is a list", "[]"],
    ["that is plain text", "my notes"],
  ])("a manifest %s", async (_, content) => {
    const out = folderForTest();
    writeFiles(out, { "manifest.json": content });
    const before = snapshot(out);
    const publishing = new Publisher(out, false).publish(firstRelease("ant"));
    await expect(publishing).rejects.toMatchObject(refusal("foreign-manifest", "manifest.json"));
    expect(snapshot(out)).toEqual(before);
  });

  test("a model saved over a published one is neither replaced nor removed", async () => {
    const out = folderForTest();
    const publisher = new Publisher(out, false);
    await publisher.publish(firstRelease("ant"));
    writeFiles(out, { "ant/ant.glb": BOUGHT_MODEL });
    await expect(publisher.publish(secondRelease("ant"))).rejects.toMatchObject(refusal("foreign-file", "ant.glb"));
    expect(await publisher.keepOnly([])).toEqual(["ant"]);
    expect(Object.keys(snapshot(out))).toEqual([join("ant", "ant.glb"), "manifest.json"]);
  });

  test.each(["report.md", "report.json"])("a %s in the report's folder", async (name) => {
    const cwd = storedProject("compact");
    writeFiles(cwd, { [`docs/${name}`]: "Our quarterly report" });
    const before = snapshot(cwd);
    expect(await merge({ cwd, shards, report: "docs" })).toMatchObject({ status: 2, ...refusal("foreign-file", name) });
    expect(snapshot(cwd)).toEqual(before);
  });

  test("a _shard.json in a shard's folder", async () => {
    const cwd = folderForTest();
    writeFiles(cwd, { "out/_shard.json": '{"region":"eu"}' });
    expect(await build({ cwd, shard: "1/1" })).toMatchObject({ status: 2, ...refusal("foreign-file", "_shard.json") });
    expect(readFileSync(join(cwd, "out/_shard.json"), "utf8")).toBe('{"region":"eu"}');
  });

  test.each(["index.html", "status.json"])("an %s saved over an exported preview's", async (name) => {
    const cwd = storedProject("standard");
    const [project, site] = [await loadProject({ cwd }), join(cwd, "site")];
    for (const _ of ["first", "again"]) await exportSite(project, site);
    writeFiles(site, { [name]: "mine" });
    const before = snapshot(site);
    await expect(exportSite(project, site)).rejects.toMatchObject(refusal("foreign-file", name));
    expect(snapshot(site)).toEqual(before);
  });
});

describe("our own files are known", () => {
  test("in what the first release wrote, with no manifest to vouch for them", async () => {
    const names = Object.keys(snapshot(STORED)).filter((name) => /^(standard|compact).(hero|post)/.test(name));
    expect(await Promise.all(names.map((name) => ownerOf(join(STORED, name))))).toEqual(Array(8).fill("ours"));
  });

  test.each([
    ["is empty", ""],
    ["has a byte order mark and CRLF", `\ufeff${MANIFEST.replaceAll("\n", "\r\n")}`],
    ["has a merge conflict", `<<<<<<< HEAD\n${MANIFEST}=======\n${MANIFEST}>>>>>>> theirs\n`],
    ...[10, 60, 200].map((length) => [`is cut off after ${length} bytes`, MANIFEST.slice(0, length)]),
  ])("when the manifest %s", async (_, content) => {
    const [out, clean] = [folderForTest(), folderForTest()];
    cpSync(join(STORED, "standard/hero"), join(out, "hero"), { recursive: true });
    writeFiles(out, { "manifest.json": content });
    for (const folder of [out, clean]) await new Publisher(folder, false).publish(secondRelease("hero"));
    expect(snapshot(out)).toEqual(snapshot(clean));
  });

  test("in an earlier report", async () => {
    const cwd = storedProject("compact");
    for (const _ of ["first", "again"]) expect((await merge({ cwd, shards, report: "docs" })).status).toBe(0);
  });
});

test("a copy that meets a folder in one character's way marks that one stale, and copies the others", async () => {
  const [from, out] = [new Publisher(folderForTest(), false), new Publisher(folderForTest(), false)];
  for (const id of ["ant", "bee"]) await Promise.all([out.publish(firstRelease(id)), from.publish(secondRelease(id))]);
  rmSync(join(out.out, "ant/ant.json"));
  mkdirSync(join(out.out, "ant/ant.json"));
  const blocked = await out.copyAll([...(await from.entries())].map(([id, entry]) => ({ from, id, entry })));
  expect([...blocked]).toMatchObject([["ant", refusal("not-writable", "ant.json")]]);
  rmSync(join(out.out, "ant/ant.json"), { recursive: true });
  expect(mismatches(out.out)).toEqual(["ant/ant.json"]);
  expect(readManifest(out.out).characters).toMatchObject({
    ant: { stale: true, bundle: firstRelease("ant").bundle },
    bee: readManifest(from.out).characters.bee,
  });
});
