import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { PNG } from "pngjs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { REPO, removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, seenInChromium } from "../support/browser.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { GODOT } from "../support/godot.js";
import { askGodot, makeGodotProject } from "../support/godot-project.js";
import { blenderVersion, realCharacters } from "../support/machine.js";

const [characters, blender] = [realCharacters() ?? "", blenderVersion("5.2")];
const SIZE = 320;
/** Pairs of frames between which one thing changes. */
const CHANGES = {
  "the bomb goes": ["ThrowForward:13", "ThrowForward:14"],
  "the eye scrolls": ["Idle:40", "Idle:41"],
  "the sword is drawn": ["Jab3:2", "Jab3:3"],
  "the eye flashes and the sword smears": ["Jab3:6", "Jab3:12"],
};
const SHOTS = Object.values(CHANGES).flat();

const GAME = `
  import { AmbientLight, OrthographicCamera, Scene, WebGLRenderer } from "three";
  import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
  import { openLibrary } from "clipwright/runtime";
  import { loadCharacter } from "clipwright/three";

  const library = await openLibrary("out/manifest.json", { meshoptDecoder: MeshoptDecoder });
  const fighter = (await loadCharacter(library, "fighter")).createInstance();
  const scene = new Scene().add(fighter.object, new AmbientLight(0xffffff, Math.PI));
  const camera = new OrthographicCamera(-1.3, 1.3, 1.3, -1.3);
  camera.position.set(-2, 1, 5);
  camera.lookAt(0, 1, 0);
  const renderer = new WebGLRenderer({ alpha: true });
  renderer.setSize(${SIZE}, ${SIZE});
  window.seen = ${JSON.stringify(SHOTS)}.map((shot) => {
    const [clip, frame] = shot.split(":");
    fighter.player.play(clip, { frame: Number(frame) });
    fighter.update(0);
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL().split(",")[1];
  });`;

/** The pixels of which a channel differs by more than a tenth. */
function differing(a: Buffer, b: Buffer): number[] {
  const shown = (image: Buffer, at: number) => (image[at] * image[at | 3]) / 255;
  const differs = (pixel: number) =>
    [0, 1, 2, 3].some((k) => Math.abs(shown(a, pixel * 4 + k) - shown(b, pixel * 4 + k)) > 25);
  return [...Array(SIZE * SIZE).keys()].filter(differs);
}

describe.skipIf(!characters || !blender)("the fighter's bomb, eye and sword", () => {
  const root = temporaryFolder();
  const blend = join(root, "characters/fighter/fighter.blend");
  const cli = (...args: string[]) => run(root, [...args, "--skin", "exact"], { CLIPWRIGHT_BLENDER: blender });
  const rendered = (shot: string): Buffer =>
    PNG.sync.read(readFileSync(join(root, `${shot.replace(":", "-")}.png`))).data;

  beforeAll(async () => {
    await runScript(join(characters, "../faults/make-fighter.py"), [join(blend, "..")], { blender });
    writeFiles(root, { "characters/fighter/character.yaml": "sources: [fighter.blend]" });
    await runScript(join(REPO, "test/support/render_fighter.py"), [blend, root, String(SIZE), ...SHOTS], { blender });
  });
  afterAll(() => removeFolder(root));

  test.skipIf(!CHROMIUM).each(["compact", "standard"])("look in three.js as in Cycles: %s", async (profile) => {
    expect((await cli("build", "--profile", profile)).status).toBe(0);
    const files = await seenInChromium<string[]>(root, GAME);
    const drawn = (shot: string): Buffer => PNG.sync.read(Buffer.from(files[SHOTS.indexOf(shot)], "base64")).data;
    for (const [what, pair] of Object.entries(CHANGES)) {
      const changed = differing(rendered(pair[0]), rendered(pair[1])).length;
      const wrong = pair.map((shot) => differing(rendered(shot), drawn(shot)).length);
      expect(Math.max(...wrong), what).toBeLessThan(changed / 5);
    }
  });

  test("pass verify", async () => {
    await cli("build");
    const result = await cli("verify");
    expect(result.findings("fighter").filter(({ severity }) => severity !== "note")).toEqual([]);
  });

  test("change in Babylon.js", async () => {
    await cli("build");
    const { fps } = readPublished(join(root, "out"), "fighter").data;
    const args = [
      join(root, "out/fighter/fighter.glb"),
      String(fps),
      "ThrowForward:13",
      "ThrowForward:14",
      "Idle:41",
      "Jab3:6",
    ];
    const { all } = await execa(process.execPath, [join(REPO, "test/support/babylon-look.mjs"), ...args], {
      all: true,
    });
    expect(JSON.parse(all)).toEqual([
      { bomb: true, glow: 0, scroll: 0 },
      { bomb: false, glow: 0, scroll: 0 },
      { bomb: false, glow: 0, scroll: expect.closeTo(0.5) },
      { bomb: false, glow: expect.closeTo(8), scroll: 0 },
    ]);
  });

  test.skipIf(!GODOT)("load in Godot with no complaint, and the bomb goes", async () => {
    await cli("build");
    // Godot would try to import the .blend files.
    writeFiles(root, { "characters/.gdignore": "" });
    await makeGodotProject(root);
    const probes = [
      ["ThrowForward", 13],
      ["ThrowForward", 14],
      ["ThrowForward", 1],
      ["Idle", 1],
    ];
    const { answer, complaints } = await askGodot(root, "sizes.gd", { id: "fighter", mesh: "Bomb", probes });
    expect(complaints).toEqual([]);
    expect(answer).toEqual([1, 0, 1, 0].map((scale) => expect.closeTo(scale, 3)));
  });
});
