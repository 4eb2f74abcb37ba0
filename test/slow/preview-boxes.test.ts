import type { Page } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";
import { inBlender, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, onScreen, pixelsWhere } from "../support/browser.js";
import { writeFiles } from "../support/cli.js";
import { usePreview } from "../support/preview-page.js";
import type { Serving } from "../support/serving.js";

const root = temporaryFolder();
const MARKUP = "<img src=x onerror=alert(1)>";

const CONFIG = `export default { spec: { name: "game", fps: 60, states: {
  Reel: { play: "stretch", stretch: { to: "hitstun" } },
} } };`;

// Both boxes are centred on the glove, and are wider than it.
const SETTINGS = `
hurtboxes:
  glove: { bone: hand, offset: [0, 1, 0], shape: sphere, radius: 0.4 }
clips:
  Lunge: { rootMotion: extract }
attacks:
  Lunge:
    air: Dive
    windows: [{ startup: 2 }, { active: 4, data: { armour: "${MARKUP}" } }, { recovery: 5 }]
    data: { cost: 2 }
    hitboxes:
      "${MARKUP}": { bone: hand, offset: [0, 1, 0], radius: 0.4, group: arms, data: { damage: 3 } }
    cancels: [{ during: [5, 9], into: [Reel], when: hit }]
`;

const SCENES = `
def painted(name, colour):
    item = add_boxes(name, [(0, 0, 0)], size=0.3)
    parent_to_bone(item, rig, "hand")
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    item.data.materials.append(material)
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = colour
    return item, shader

# A bone's Z points forward.
rig, body = new_character()
painted("Glove", (0, 1, 0, 1))
add_action(rig, "Lunge", {"root:location": {1: (0, 0, 0), 11: (0, 0, 2)}, "hand:location": {1: (0, 0, 0), 11: (0, 0, 2)}})
add_action(rig, "Dive", {"hand:location": {1: (0, 0, 0), 11: (0, -3, 0)}})
add_action(rig, "Reel", {"hand:location": {1: (0, -1, 0), 11: (0, -1, -2)}})
save("characters/boxer/boxer.blend")

rig, body = new_character()
bomb, shader = painted("Bomb", (0, 1, 0, 1))
bomb.location.z = 1
add_action(rig, "Throw", {"arm:location": {1: (0, 0, 0), 20: (0, 0, 0)}})
add_action(bomb, "Throw_Bomb", {"hide_render": {1: False, 10: True}})
colours = {1: (0, 1, 0, 1), 5: (1, 0, 0, 1)}
add_action(shader.id_data, "Throw_Paint", {shader.inputs["Base Color"].path_from_id("default_value"): colours})
save("characters/thrower/thrower.blend")
`;

const GREEN = "g - r > 50 && g - b > 50";
const RED = "r - g > 60 && r - b > 60";
const BLUE = "b - r > 40";
/** Over the stage, only a hitbox is this red. Its sweep is fainter. */
const [HITBOX, SWEEP] = ["r - b > 85", "r - b > 15"];

let page: Page;
let watch: Serving;

const look = (passes: string) => pixelsWhere(page, passes);
const middle = ({ left, right }: { left: number; right: number }): number => (left + right) / 2;
const titlesOf = (selector: string) =>
  page.locator(selector).evaluateAll((bars) => bars.map((bar) => bar.getAttribute("title")));

async function open(character: string, state: string, frame: number): Promise<void> {
  await page.goto(`${watch.url}#character=${character}&state=${state}&frame=${frame}`);
  await onScreen(page, { drawn: `${character} ${state} ${frame}` });
}

async function expectHurtboxOnGlove(): Promise<void> {
  const glove = await look(GREEN);
  await page.keyboard.press("u");
  const box = await look(BLUE);
  await page.keyboard.press("u");
  expect(glove.pixels).toBeGreaterThan(50);
  expect(middle(box)).toBeCloseTo(middle(glove), 2);
  expect(box.top).toBeLessThan(glove.top);
  expect(box.top).toBeGreaterThan(glove.top - 0.1);
}

describe.skipIf(!CHROMIUM)("boxes and looks in the preview, in Chromium", () => {
  const preview = usePreview(root);
  beforeAll(async () => {
    writeFiles(root, { "pipeline.config.mjs": CONFIG, "characters/boxer/character.yaml": SETTINGS });
    await inBlender(root, SCENES);
    ({ watch, page } = await preview.start({ width: 1200, height: 700 }));
    await open("boxer", "Lunge", 1);
    await page.keyboard.press("c");
  });

  test("a hitbox is drawn on its frames, with a sweep that includes root motion", async () => {
    await open("boxer", "Lunge", 2);
    expect((await look(SWEEP)).pixels).toBe(0);
    await open("boxer", "Lunge", 5);
    const [box, sweep] = [await look(HITBOX), await look(SWEEP)];
    expect((await look(BLUE)).pixels).toBe(0);
    await page.keyboard.press("b");
    expect((await look(SWEEP)).pixels).toBe(0);
    expect(middle(box)).toBeCloseTo(middle(await look(GREEN)), 2);
    // On each frame the hand goes 0.2 m and the root as far again, which together is half the box's width.
    expect((box.left - sweep.left) / (box.right - box.left)).toBeCloseTo(0.5, 1);
  });

  test("a hurtbox stays on its bone with root motion, facing left, and in the air", async () => {
    await open("boxer", "Lunge", 8);
    await expectHurtboxOnGlove();
    await page.keyboard.press("f");
    await expectHurtboxOnGlove();
    await page.getByText("In the air").click();
    await expectHurtboxOnGlove();
    await page.getByText("In the air").click();
    await page.keyboard.press("f");
  });

  test("a hurtbox stays on its bone in a stretched state", async () => {
    await open("boxer", "Reel", 7);
    await page.getByRole("slider").fill("22");
    await page.getByRole("slider").blur();
    await expectHurtboxOnGlove();
  });

  test("the strip has the hitboxes and the cancels, and the details have the frame's data as text", async () => {
    await open("boxer", "Lunge", 6);
    expect(await titlesOf(".hitboxes > span")).toEqual([`${MARKUP} 3–6, damage: 3 (group arms)`]);
    expect(await titlesOf(".cancels > span")).toEqual(["→ Reel (hit) 5–9"]);
    const details = page.locator(".details");
    const shown = async () => (await details.innerText()).replace(/\s+/g, " ");
    expect(await shown()).toContain("Data cost: 2");
    expect(await shown()).toContain(`active armour: "${MARKUP}" ${MARKUP} damage: 3 (group arms)`);

    const size = await details.boundingBox();
    await page.keyboard.press("ArrowRight");
    await onScreen(page, { drawn: "boxer Lunge 7" });
    expect(await shown()).not.toMatch(/armour|damage/);
    expect(await details.boundingBox()).toEqual(size);
  });

  test("a character with no boxes has no toggles for them", async () => {
    await open("thrower", "Throw", 1);
    expect(await page.getByRole("button", { name: /boxes/ }).count()).toBe(0);
  });

  test("keyed colours and visibility show, and each neighbouring frame has its own visibility", async () => {
    await open("thrower", "Throw", 1);
    expect((await look(GREEN)).pixels).toBeGreaterThan(50);
    await open("thrower", "Throw", 9);
    expect((await look(GREEN)).pixels).toBe(0);
    const bomb = await look(RED);
    expect(bomb.pixels).toBeGreaterThan(50);

    await open("thrower", "Throw", 10);
    expect((await look(RED)).pixels).toBe(0);
    await page.keyboard.press("o");
    const earlier = "g - r > 15 && g - b > 3";
    expect((await look(earlier)).right).toBeCloseTo(bomb.right, 2);
    for (let step = 0; step < 4; step++) await page.keyboard.press("ArrowRight");
    await onScreen(page, { drawn: "thrower Throw 14" });
    expect((await look(earlier)).right).toBeLessThan(bomb.left);
  });
});
