/** Holds today's output against the first release's own code, and today's code against that release's own game. */

import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withoutTextures } from "../support/against-mixer.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";
import { folderForTest } from "../support/releases.js";
import { near } from "../support/scenes.js";
import { BLENDER_POSES, LAMP_POSES, STORED_2, storedProject } from "../support/stored.js";
import { gapInSkin, isShown, readerOf } from "../support/stored-lamp.js";

const RELEASE = "f2e688a";
const { failed: lacksHistory } = await execa("git", ["cat-file", "-e", RELEASE], { cwd: REPO, reject: false });
if (lacksHistory) console.warn(`This clone does not have the commit ${RELEASE}, so the tests against it are skipped.`);

const released = temporaryFolder();
afterAll(() => removeFolder(released));

describe.skipIf(lacksHistory)("the first release's", () => {
  beforeAll(async () => {
    await execa("git", ["archive", RELEASE, "src", "examples/duel"], { cwd: REPO, encoding: "buffer" }).pipe(
      "tar",
      ["-x"],
      { cwd: released },
    );
    writeFiles(released, { "package.json": '{ "type": "module" }' });
    mkdirSync(join(released, "node_modules"));
    symlinkSync(REPO, join(released, "node_modules/clipwright"), "junction");
    for (const name of ["three", "meshoptimizer", "@types"])
      symlinkSync(join(REPO, "node_modules", name), join(released, "node_modules", name), "junction");
  });

  async function loadWithRelease(out: string, id: string) {
    const { openLibrary } = await import(join(released, "src/runtime/index.ts"));
    const { loadCharacter } = await import(join(released, "src/three/index.ts"));
    const library = await openLibrary(readerOf(out), { meshoptDecoder: MeshoptDecoder });
    return (await loadCharacter(library, id, { configureLoader: withoutTextures })).createInstance();
  }

  test("runtime plays today's build of its stored project as Blender did", async () => {
    const root = storedProject("standard");
    expect((await run(root)).status).toBe(0);
    const hero = await loadWithRelease(join(root, "out"), "hero");
    for (const [index, { heads }] of BLENDER_POSES.Jab.entries()) {
      hero.player.play("Jab", { frame: index + 1 });
      hero.update(0);
      const hand = hero.object.getObjectByName("handL").getWorldPosition(new Vector3());
      expect(hand.toArray()).toEqual(near(...heads["hand.L"]));
    }
  });

  test("runtime plays an exact skin and visibility in format 1, and refuses format 2", async () => {
    const root = folderForTest();
    cpSync(join(STORED_2, "project"), root, { recursive: true });
    writeFiles(root, { "characters/_shared/look.yaml": "export: { lods: [0.5] }" });
    expect((await run(root)).status).toBe(0);
    const lamp = await loadWithRelease(join(root, "out"), "lamp");
    for (const [index, { skin, spark }] of LAMP_POSES.Flash.entries()) {
      lamp.player.play("Flash", { frame: index + 1 });
      lamp.update(0);
      expect(gapInSkin(lamp.object, skin)).toBeLessThan(0.0005);
      expect(["Spark", "Hat"].map((name) => isShown(lamp.object.getObjectByName(name)))).toEqual([spark, false]);
    }
    await expect(loadWithRelease(join(STORED_2, "standard"), "lamp")).rejects.toMatchObject({ code: "format" });
  });

  test("example game builds under its strict config, and compiles against today's types", async () => {
    const duel = join(released, "examples/duel");
    const built = await run(duel);
    expect([built.status, built.findings()]).toEqual([0, []]);
    const { all } = await execa(join(REPO, "node_modules/.bin/tsc"), ["-p", duel], { all: true, reject: false });
    expect(all).toBe("");
  });
});
