import { existsSync, renameSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { findCharacters, settingsPaths } from "../../src/build/discover.js";
import { inspectCharacters } from "../../src/build/inspect.js";
import { Inputs } from "../../src/build/sources/inputs.js";
import { namedFile, namedFiles } from "../../src/build/sources/named-files.js";
import { diff } from "../../src/cli/diff.js";
import { diskSpelling, isInsideOnDisk } from "../../src/config/disk-spelling.js";
import { loadProject } from "../../src/config/project.js";
import { merge } from "../../src/farm/merge.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));
const touch = (folder: string, ...names: string[]) =>
  writeFiles(folder, Object.fromEntries(names.map((name) => [name, ""])));

const cwd = join(root, "game");
touch(
  join(cwd, "characters"),
  ...["sprout/sprout.blend", "Élan (old)/a.blend", "solo.blend", "solo.blend1", "README.txt"],
  ...["_shared/moves.blend", "textures/skin.png", "._solo.blend"],
);
touch(cwd, "shards/1/a", "shards/2/a", "shards/3/a", "shards/log.txt", "published/a");
const IGNORES_CASE = existsSync(join(root, "GAME"));

const roster = async (...paths: string[]) => findCharacters(await loadProject({ cwd }), paths);
const ids = async (...paths: string[]) => (await roster(...paths)).characters.map(({ id }) => id);
const mergeMessages = async (options: { shards: string[]; out?: string }) =>
  (await merge({ cwd, ...options })).diagnostics.map(({ message }) => message);

describe.runIf(IGNORES_CASE)("on a disk that ignores case", () => {
  test("the characters folder is known in any case", async () => {
    expect((await roster("Characters")).complete).toBe(true);
    expect(await ids(join(root, "GAME/CHARACTERS").toLowerCase())).toEqual(["solo", "sprout", "Élan (old)"]);
  });

  test("an id is spelled as its folder or file is, and two spellings are one character", async () => {
    expect(await ids("Characters/Sprout", "characters/sprout", "characters/SOLO.BLEND")).toEqual(["solo", "sprout"]);
    expect(await ids("characters/éLAN (OLD)")).toEqual(["Élan (old)"]);
  });

  test("a file in the characters folder has no settings, however the folder is typed", async () => {
    const [solo] = (await roster("CHARACTERS/solo.blend")).characters;
    expect(settingsPaths(await loadProject({ cwd }), solo)).toEqual([]);
  });

  test("the project's folders are spelled as on the disk, which is how a watch hears of them", async () => {
    const project = await loadProject({ cwd: join(root, "GAME"), out: "Published", cacheDir: "SHARDS/New" });
    expect([project.root, project.outDir, project.cacheDir]).toEqual(
      ["", "published", "shards/New"].map((name) => join(cwd, name)),
    );
  });

  test("a shard is not merged into itself", async () => {
    expect(await mergeMessages({ shards: ["Published"], out: "published" })).toEqual([
      "Published is both a shard and the folder to merge into.",
    ]);
  });
});

describe.skipIf(IGNORES_CASE)("on a disk that tells case apart", () => {
  test("another case is another path", async () => {
    await expect(roster("Characters")).rejects.toThrow("Characters does not exist.");
    touch(root, "twins/a", "twins/A");
    for (const name of ["twins/a", "twins/A"]) expect(diskSpelling(join(root, name))).toBe(join(root, name));
  });
});

test("folders overlap by the disk's rule for case, whether or not they exist", () => {
  expect(isInsideOnDisk(join(cwd, "published"), join(cwd, "Published/report"))).toBe(IGNORES_CASE);
  expect(isInsideOnDisk(join(cwd, "unmade"), join(cwd, "Unmade/report"))).toBe(IGNORES_CASE);
  expect(isInsideOnDisk(join(cwd, "unmade"), join(cwd, "unmade too"))).toBe(false);
});

describe("a wildcard that the shell left", () => {
  test.each([
    [join("characters", "*"), ["solo", "sprout", "Élan (old)"]],
    ["characters/S*", ["solo", "sprout"]],
    ["characters/*.blend", ["solo"]],
    ["characters/spr?ut/", ["sprout"]],
    ["characters/* (old)", ["Élan (old)"]],
    ["characters/_*", ["_shared"]],
    [join(root, "*", "characters", "sp*"), ["sprout"]],
  ])("%s matches characters only", async (pattern, expected) => {
    expect(await ids(pattern)).toEqual(expected);
  });

  test("is a choice of characters and not the whole project, so nothing is removed from the output", async () => {
    expect((await roster("characters/*")).complete).toBe(false);
  });

  test("is refused if it matches nothing", async () => {
    await expect(roster("characters/z*")).rejects.toThrow("characters/z* matches no character.");
  });

  test.skipIf(process.platform === "win32")("loses to a real name", async () => {
    touch(root, "odd/who?.blend", "odd/whom.blend");
    expect(await ids("../odd/who?.blend")).toEqual(["who?"]);
  });

  test("still matches a file that Blender is saving", async () => {
    touch(root, "saving/a.blend@");
    expect(await ids("../saving/*.blend")).toEqual(["a"]);
  });

  test("gives merge each folder", async () => {
    expect((await mergeMessages({ shards: ["shards/*"] })).map((text) => text.split(" has no ")[0])).toEqual(
      ["1", "2", "3"].map((name) => join(cwd, "shards", name)),
    );
  });

  test("must leave inspect one character, and diff two folders", async () => {
    await expect(inspectCharacters({ cwd }, "characters/s*")).rejects.toThrow("characters/s* matches solo and sprout.");
    await expect(diff([join(cwd, "shards/*")], "text")).rejects.toThrow(/matches .*1, .*2 and .*3\./);
    await expect(diff([join(cwd, "pub*")], "text")).rejects.toThrow("is not two folders.");
    await expect(diff([join(cwd, "pub*"), join(cwd, "*/1")], "text")).rejects.toThrow("published has no manifest.json");
  });
});

describe("sources", () => {
  const art = join(root, "art [2] (new)");
  touch(
    art,
    ...["_anims (old)/a.blend", "_anims old/b.blend", "[v2]/c.blend", "v/d.blend", "{a,b}/e.blend", "!wip+(x)/f.blend"],
    ...["moves/Run.BLEND", "moves/run2.blend", "moves/walk.blend", "moves/._walk.blend", "moves/walk.blend1"],
    ...["moves/deep (1)/kick (L).blend", "Cafe\u0301/g.blend", "hero/hero.blend"],
  );
  const shown = (path: string) => relative(art, path).replaceAll(sep, "/");
  const [RUN, RUN2, WALK, KICK] = ["Run.BLEND", "run2.blend", "walk.blend", "deep (1)/kick (L).blend"].map(
    (name) => `moves/${name}`,
  );
  const found = async (pattern: string, inputs = new Inputs(new Map())) =>
    (await namedFiles(inputs, join(art, "hero"), pattern)).map(shown);

  test.each([
    ["../_anims (old)/*.blend", ["_anims (old)/a.blend"]],
    ["..\\_anims (old)\\*.blend", ["_anims (old)/a.blend"]],
    ["../[v2]/*.blend", ["[v2]/c.blend"]],
    ["../{a,b}/*.blend", ["{a,b}/e.blend"]],
    ["../!wip+(x)/*.blend", ["!wip+(x)/f.blend"]],
    ["../*/deep (1)/* (L).blend", [KICK]],
    ["../**/deep (1)/{kick,jab}*.blend", [KICK]],
    ["../{v,moves}/deep (1)/*.blend", [KICK]],
    [join(art, "_anims (old)", "*.blend"), ["_anims (old)/a.blend"]],
  ])("reads the real names in %s as they are", async (pattern, expected) => {
    expect(await found(pattern)).toEqual(expected);
  });

  test.each([
    ["../MOVES/run*.blend", [RUN, RUN2]],
    ["../**/RUN*.blend", [RUN, RUN2]],
    ["../Moves/Walk.blend", [WALK]],
    ["../café/*.blend", ["Cafe\u0301/g.blend"]],
  ])("ignores case and the spelling of accents in %s", async (pattern, expected) => {
    expect(await found(pattern)).toEqual(expected);
  });

  test.each([
    ["../moves/*", [RUN, RUN2, WALK]],
    ["../moves/**", [RUN, KICK, RUN2, WALK]],
    ["../mo*s", [RUN, KICK, RUN2, WALK]],
    ["../moves/w?lk*.blend", [WALK]],
    ["../moves/{walk,run2}*.blend", [RUN2, WALK]],
    ["../{v,moves/deep*}/*.blend", [KICK, "v/d.blend"]],
    ["../moves/(walk|run2)*.blend", [RUN2, WALK]],
    ["../moves/!(run*).blend", [WALK]],
    ["../moves/*[0-9].blend", [RUN2]],
    ["../moves/[A-Z]*", [RUN]],
    ["../nowhere/*.blend", []],
  ])("reads %s as a glob", async (pattern, expected) => {
    expect(await found(pattern)).toEqual(expected);
  });

  test("keeps the name of a file that is not there, and a watch sees files come in any case", async () => {
    const [one, many] = [new Inputs(new Map()), new Inputs(new Map())];
    expect(shown(namedFile(one, art, "late/jab.blend"))).toBe("late/jab.blend");
    expect(await found("../late/j*.blend", many)).toEqual([]);
    touch(art, "late/draft");
    expect([one.listingChanged(), many.listingChanged()]).toEqual([false, false]);
    renameSync(join(art, "late/draft"), join(art, "late/Jab.blend"));
    expect([one.listingChanged(), many.listingChanged()]).toEqual([true, true]);
  });
});
