import { join } from "node:path";
import type { Page } from "playwright-core";
import { Vector3 } from "three";
import { beforeAll, describe, expect, test } from "vitest";
import { readGlb } from "../../src/format/glb.js";
import type { SkinErrors, SourceMotion } from "../../src/format/preview-comparisons.js";
import { BundlePlayer } from "../../src/gltf/bundle-player.js";
import { temporaryFolder } from "../support/blender.js";
import { CHROMIUM, onScreen, pixelsWhere } from "../support/browser.js";
import { readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { Figure, NO_BLENDER } from "../support/gltf-figure.js";
import { usePreview } from "../support/preview-page.js";
import { glbOf, puppet, turnAbout, walk } from "../support/puppets.js";
import { request, type Serving, startServing } from "../support/serving.js";

const root = temporaryFolder();
const out = join(root, "out");
const TAKE = "<b>Stroll";

// The head is left out of the game's skeleton, so the skin cannot follow it.
const HERO = `
export: { bones: { drop: [head] } }
clips:
  Mirrored: { from: Wave, mirror: true }
  InPlace: { from: Wave, rootMotion: { from: hips, x: strip, z: strip } }
body: { hips: hips }
`;

const WALKER = `
sources: [{ file: ../_moves/giant.glb, retarget: true }]
clips:
  Cut: { action: "${TAKE}", range: [10, 40], turn: 30, rootMotion: { from: hips } }
  Mirrored: { from: Cut, mirror: true }
`;
const NAMES = "Hips,Spine#,Neck,Head,Shoulder.*,UpperArm.*,Forearm.*,Hand.*,%#.*,Thigh.*,Shin.*,Foot.*,Toe.*";

const HOT = "r > 150 && r - b > 70";
const COOL = "b - r > 50";
const ORANGE = "r - g > 25 && g - b > 35";

/** The head slides by `metres` in a second. The top vertex has a weight of 0.8 on it, and the other two have none. */
function hero(metres: number): Promise<Uint8Array> {
  const figure = new Figure();
  // With this many vertices, the clip is measured in two runs of frames.
  const spare = figure.document
    .createPrimitive()
    .setAttribute("POSITION", figure.accessor("VEC3", new Array(70_000 * 3).fill(0)))
    .setIndices(figure.accessor("SCALAR", Uint8Array.of(0, 1, 2)));
  figure.hips.addChild(figure.hat.setMesh(figure.document.createMesh().addPrimitive(spare)));
  figure.material.setBaseColorTexture(null).setBaseColorFactor([0, 0, 0, 1]);
  figure.key(figure.head, "translation", [0, 1], [0, 0.3, 0, metres, 0.3, 0]);
  return figure.glb();
}

let page: Page;
let watch: Serving;

async function open(character: string, state: string, frame: number): Promise<void> {
  await page.goto(`${watch.url}#character=${character}&state=${state}&frame=${frame}`);
  await onScreen(page, { drawn: `${character} ${state} ${frame}` });
}

const press = (name: string) => page.getByRole("button", { name, exact: true }).press("Enter");
const expectText = (selector: string, text: string) =>
  expect.poll(() => page.locator(selector).textContent(), { timeout: 30_000 }).toContain(text);

async function ask<Json>(question: string) {
  return readGlb<Json>(new Uint8Array(await (await fetch(watch.url + question)).arrayBuffer()));
}

describe.skipIf(!CHROMIUM)("comparing a clip with its source in the preview, in Chromium", () => {
  const preview = usePreview(root);
  beforeAll(async () => {
    const giant = puppet({ names: NAMES, size: 3, turn: turnAbout(new Vector3(0, 1, 0), Math.PI / 2) });
    writeFiles(root, {
      "pipeline.config.mjs": 'export default { profile: "compact", spec: { name: "game", fps: 60, states: {} } };',
      "characters/hero/hero.glb": await hero(0.05),
      "characters/hero/character.yaml": HERO,
      "characters/walker/walker.glb": await glbOf(puppet({ names: NAMES }), {}),
      "characters/walker/character.yaml": WALKER,
      "characters/_moves/giant.glb": await glbOf(giant, { [TAKE]: walk(giant) }),
    });
    ({ watch, page } = await preview.start({ width: 900, height: 700 }));
    page.on("console", (message) => message.text().includes("THREE") && preview.troubles.push(message.text()));
  });

  test("the heat map colours the vertices that are off, and follows the frame and each save", async () => {
    await open("hero", "Wave", 1);
    await press("Skin error");
    await expectText(".heat-worst", "Worst in the clip: 40 mm in Body");
    expect(await page.locator(".heat-scale > .tolerance").textContent()).toBe("0.5 mmtolerance");
    expect((await pixelsWhere(page, HOT)).pixels).toBe(0);
    expect((await pixelsWhere(page, COOL)).pixels).toBeGreaterThan(200);

    await press("frame 61");
    await expectText(".heat-frame", "Clip frame 61: 40 mm");
    const [hot, cool] = [await pixelsWhere(page, HOT), await pixelsWhere(page, COOL)];
    expect(hot.pixels).toBeGreaterThan(50);
    expect(hot.top).toBeLessThan(cool.top);

    writeFiles(root, { "characters/hero/hero.glb": await hero(0.1) });
    await expectText(".heat-frame", "Clip frame 61: 80 mm");
  });

  test("its figures are those of verify, with or without root motion, and a mirrored clip says why it has none", async () => {
    const [{ clips }] = (await run(root, ["verify", "characters/hero"], NO_BLENDER)).of("verified");
    const [{ distanceMm, frame, mesh, bone }] = clips;
    for (const clip of ["Wave", "InPlace"]) {
      const { worst, firstFrame } = (await ask<SkinErrors>(`skin-errors?character=hero&clip=${clip}&frame=61`)).json;
      expect(firstFrame).toBeGreaterThan(1);
      expect(worst).toMatchObject({ frame, mesh, bone });
      expect((worst?.metres ?? 0) * 1000).toBeCloseTo(distanceMm, clip === "Wave" ? 2 : -0.5);
    }
    await open("hero", "Mirrored", 1);
    await expectText(".heat-note", "Mirrored is a mirror image");
    await press("Skin error");
  });

  test.each(["Cut", "Mirrored"])("in %s, the source of a like figure lies on the character's joints", async (clip) => {
    const { json, binary } = await ask<SourceMotion>(`source-motion?character=walker&clip=${clip}`);
    expect(json.sourceFrames).toEqual(Array.from({ length: 61 }, (_, frame) => 10 + frame / 2));
    const floats = new Float32Array(binary.slice().buffer);
    const player = await BundlePlayer.open(readPublished(out, "walker").glb);
    for (const frame of [0, 17, 60]) {
      const { worlds } = player.pose(clip, frame / 60);
      for (const [name, side] of [["Hand.L", "left"], ["Foot.R", "right"], ["Head"]]) {
        const node = player.json.nodes.findIndex((each) => each.name === name);
        const own = new Vector3().fromArray(worlds, node * 12 + 9);
        const gaps = json.joints.map((joint, at) =>
          joint.side === side
            ? own.distanceTo(new Vector3().fromArray(floats, (frame * json.joints.length + at) * 3))
            : 1,
        );
        expect(Math.min(...gaps), `${name} on ${frame}`).toBeLessThan(0.01);
      }
    }
  });

  test("the source is drawn and named beside the character, at a phone's width too", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await open("walker", "Cut", 21);
    expect((await pixelsWhere(page, ORANGE)).pixels).toBe(0);
    await press("Source");
    await expectText(".source-name", `${TAKE} in characters/_moves/giant.glb, frame 20`);
    expect((await pixelsWhere(page, ORANGE)).pixels).toBeGreaterThan(30);
    const { x = 0, width = 0 } = (await page.locator(".source-name").boundingBox()) ?? {};
    expect(x + width).toBeLessThanOrEqual(390);

    await open("hero", "Wave", 1);
    await expectText(".source-name", "Wave does not come from a library");
  });

  test("a wrong name gets a clear message, and no question changes what is published", async () => {
    const before = snapshot(out);
    const replyTo = async (path: string) => (await request(watch.url, path)).body;
    expect(await replyTo("/skin-errors?character=hera&clip=Wave")).toContain(
      'no character "hera". Did you mean "hero"?',
    );
    expect(await replyTo("/source-motion?character=hero&clip=Wove")).toContain('no clip "Wove". Did you mean "Wave"?');
    expect(await replyTo("/source-motion?clip=Wave")).toContain("must name a character and a clip");
    await ask("skin-errors?character=hero&clip=Wave");
    expect(snapshot(out)).toEqual(before);
  });

  test("without a watch, the page says that it needs one", async () => {
    const preview = await startServing(root, ["preview"]);
    try {
      await page.goto(`${preview.url}#character=hero&state=Wave`);
      await press("Skin error");
      await expectText(".heat-note", "This needs a watch.");
    } finally {
      await preview.stop();
    }
  });
});
