import { join } from "node:path";
import type { Page } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/blender.js";
import { CHROMIUM, onScreen, pixelsWhere } from "../support/browser.js";
import { clipwright, readPublished, writeFiles } from "../support/cli.js";
import { usePreview } from "../support/preview-page.js";
import type { Serving } from "../support/serving.js";
import { TUBE_TRIANGLES, tubeFigure } from "../support/tube.js";

const root = temporaryFolder();
const MARKUP = "<img src=x onerror=alert(1)>";

const CONFIG = `export default { spec: { name: "game", fps: 60,
  states: {
    Idle: { play: "loop" },
    Flinch: { play: "stretch", stretch: { to: "hitstun" } },
    Reel: { play: "stretch", stretch: { to: "hitstun" } },
    Crouch: { play: "loop" },
  },
  hitReactions: [{ state: "Flinch", maxFrames: 9 }, { state: "Reel", maxFrames: 20 }],
} };`;

// In both attacks the hips go 0.1 m a frame, so they are 0.3, 0.4 and 0.5 m ahead on the active frames, 4 to 6.
const BOXER = `
hurtboxes:
  belly: { bone: hips, shape: sphere, radius: 0.105 }
clips:
  Lunge: { rootMotion: extract }
attacks:
  Jab:
    windows: [{ startup: 3 }, { active: 3 }, { recovery: 5 }]
    hitboxes:
      "${MARKUP}": { bone: hips, radius: 0.2, data: { damage: 3, hitstun: 9 } }
  Lunge:
    windows: [{ startup: 3 }, { active: 3 }, { recovery: 5 }]
    hitboxes:
      first: { bone: hips, radius: 0.2, during: [4, 5], group: arm, data: { damage: 2 } }
      twin: { bone: hips, radius: 0.2, during: [4, 5], group: arm, data: { damage: 2 } }
      second: { bone: hips, radius: 0.25, during: 6, data: { damage: 12 } }
`;

const dummy = (radius: number) => `
export: { lods: [0.25] }
costumes: { bare: { objects: [Crown], replaces: [Body] } }
palettes: { moss: { Lower: Green, Upper: Green } }
hurtboxes:
  skull: { bone: head, shape: sphere, radius: 0.1 }
  belly: { bone: hips, shape: sphere, radius: ${radius} }
states:
  Idle: { data: { radius: ${radius} } }
attacks:
  Jab:
    windows: [{ startup: 10 }, { active: 1 }]
    hitboxes: { butt: { bone: hips, radius: 0.2 } }
  Lunge:
    windows: [{ dodge: 8, flags: [invulnerable] }, { recovery: 3 }]
`;

/** A red tube. Its reactions lower it by 0.3 m from their second frame on. */
function model(): Promise<Uint8Array> {
  const figure = tubeFigure();
  const { document, hips } = figure;
  for (const animation of document.getRoot().listAnimations()) animation.dispose();
  const key = (name: string, frames: number[], places: number[][]) => {
    const times = frames.map((frame) => (frame - 1) / 60);
    figure.key(hips, "translation", times, places.flat(), { animation: document.createAnimation(name) });
  };
  const [still, ahead, lowered] = [
    [0, 1, 0],
    [0, 1, 1],
    [0, 0.7, 0],
  ];
  key("Idle", [1, 3], [still, still]);
  for (const name of ["Jab", "Lunge"]) key(name, [1, 11], [still, ahead]);
  for (const name of ["Flinch", "Reel"]) key(name, [1, 2, 30], [still, lowered, lowered]);
  figure.node("Crown", figure.head).setScale([0.01, 0.01, 0.01]).setMesh(figure.mesh());
  document.createMaterial("Green").setBaseColorFactor([0, 1, 0, 1]).setMetallicFactor(0);
  return figure.glb();
}

/** Counts the triangles that WebGL is asked for in each picture. */
const COUNT_TRIANGLES = `{
  const { drawElements } = WebGL2RenderingContext.prototype;
  let triangles = 0;
  WebGL2RenderingContext.prototype.drawElements = function (mode, count, ...rest) {
    if (triangles === 0) queueMicrotask(() => ([window.triangles, triangles] = [triangles, 0]));
    triangles += count / 3;
    drawElements.call(this, mode, count, ...rest);
  };
}`;

const [RED, GREEN, YELLOW] = ["r - g > 40 && r - b > 40 && g < 60", "g - r > 50 && g - b > 50", "g - b > 50 && r > g"];
const SLOWLY = { timeout: 45_000 };

let page: Page;
let watch: Serving;

const look = (passes: string) => pixelsWhere(page, passes);
const button = (name: string) => page.getByRole("button", { name, exact: true });
const choose = (menu: string, label: string) => page.getByRole("combobox", { name: menu }).selectOption({ label });
const type = (field: string, text: string) => page.getByRole("spinbutton", { name: field }).fill(text);
const report = () =>
  expect.poll(async () => (await page.locator(".exchange").innerText()).replace(/\s+/g, " "), SLOWLY);
const table = () =>
  page
    .locator("dialog tr")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent ?? "")));

async function open(character: string, state: string, frame: number): Promise<void> {
  await page.goto(`${watch.url}#character=${character}&state=${state}&frame=${frame}`);
  await onScreen(page, { drawn: `${character} ${state} ${frame}` });
}

async function trianglesDrawn(): Promise<number> {
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  return page.evaluate("window.triangles");
}

describe.skipIf(!CHROMIUM)("the preview's opponent, roster table and looks, in Chromium", () => {
  const preview = usePreview(root);
  beforeAll(async () => {
    const glb = await model();
    writeFiles(root, {
      "pipeline.config.mjs": CONFIG,
      "characters/boxer/character.yaml": BOXER,
      "characters/boxer/model.glb": glb,
      "characters/dummy/character.yaml": dummy(0.305),
      "characters/dummy/model.glb": glb,
    });
    ({ watch, page } = await preview.start({ width: 1200, height: 700 }));
    await page.addInitScript(COUNT_TRIANGLES);
    await open("dummy", "Idle", 1);
    await open("boxer", "Jab", 1);
  });

  test("the roster table has the figures of inspect --csv, and reads no bundle", async () => {
    const requested: string[] = [];
    page.on("request", (request) => requested.push(request.url()));
    await button("Roster table").click();
    await expect.poll(table, SLOWLY).toHaveLength(4);
    const [heading, ...rows] = await table();
    expect(rows.map((row) => row.slice(0, 10).join())).toEqual([
      "boxer,Jab,own,11,12,3,3,5,0.7,3",
      "boxer,Lunge,own,11,12,3,3,5,0.75,2 | 12",
      "dummy,Jab,own,11,12,10,1,0,1.2,",
    ]);
    const { stdout } = await clipwright(root, ["inspect", "--csv"]);
    // The file has an apostrophe before text that a spreadsheet would take for a number.
    const csv = stdout
      .replaceAll("'", "")
      .split("\r\n")
      .map((line) => line.trim().split(","));
    for (const row of rows) {
      const active = csv.find((cells) => cells[0] === row[0] && cells[1] === row[1] && cells[8] === "active") ?? [];
      const columns = heading.map((name) => csv[0].indexOf(name.toLowerCase().replace(" (m)", "")));
      expect(row).toEqual(columns.map((column) => active[column]));
    }
    await button("Coverage").click();
    expect((await table())[1]).toEqual(["boxer", "5", "6", "5", "0", "1", "83"]);
    expect(requested.filter((url) => url.endsWith(".glb"))).toEqual([]);
  });

  test("the table sorts by number with empty cells last, searches, and opens a state by keyboard", async () => {
    const names = async () => (await table()).slice(1).map(([character, state]) => `${character} ${state}`);
    await button("Attacks").click();
    await button("Startup").press("Space");
    expect((await names()).at(-1)).toBe("dummy Jab");
    await button("hitbox.damage").click();
    expect(await names()).toEqual(["boxer Jab", "boxer Lunge", "dummy Jab"]);
    await button("hitbox.damage").click();
    expect(await names()).toEqual(["boxer Lunge", "boxer Jab", "dummy Jab"]);
    await button("All states").click();
    await page.getByLabel("Search the roster").fill("missing dum");
    expect(await names()).toEqual(["dummy Crouch"]);
    await page.getByLabel("Search the roster").fill("dummy lunge");
    await page.locator("dialog td button").press("Enter");
    await onScreen(page, { drawn: "dummy Lunge 1" });
    expect(await page.getByRole("dialog").count()).toBe(0);
  });

  test("an opponent loads in the end, a hit names its frame and boxes, and a click shows them", async () => {
    await open("boxer", "Jab", 1);
    await page.route("**/*.glb", (route) => route.abort());
    await choose("Opponent", "dummy");
    await report().toContain("Could not load dummy.");
    await page.unroute("**/*.glb");
    // The two spheres touch when their centres are 0.505 m apart.
    await type("Distance", "0.85");
    await report().toContain(`Frame 5: ${MARKUP} hits belly → Flinch Furthest hit: 1.00 m`);
    await page.getByRole("button", { name: "Hitboxes" }).click();
    expect((await look(YELLOW)).pixels).toBe(0);
    await page.getByRole("button", { name: "Frame 5:" }).click();
    await onScreen(page, { drawn: "boxer Jab 5" });
    expect((await look(YELLOW)).pixels).toBeGreaterThan(50);
    await type("Distance", "1.01");
    await report().toBe("Misses Furthest hit: 1.00 m");
    await button("Furthest hit: 1.00 m").click();
    await report().toContain("Frame 6:");
  });

  test("the reaction shows after the frame of the hit", async () => {
    const topOn = async (frame: number): Promise<number> => {
      await open("boxer", "Jab", frame);
      await report().toContain("Frame 6:");
      return (await look(GREEN)).top;
    };
    await open("dummy", "Idle", 1);
    await choose("Palette", "moss");
    const [before, after] = [await topOn(6), await topOn(9)];
    expect(after).toBeGreaterThan(before + 0.03);
  });

  test("the advantage starts from the hitbox's hitstun, and follows the designer's", async () => {
    await report().toContain(
      "+3 on hit. The attacker acts first. The attacker can act on frame 12, and the opponent on frame 15.",
    );
    await type("Hitstun", "4");
    await report().toContain("−2 on hit. The opponent acts first.");
    await type("Hitstun", "10");
    await report().toMatch(/→ Reel .*\+4 on hit/);
    await type("Hitstun", "21");
    await report().toMatch(/\+15 on hit.*dummy has no hit reaction that fits/);
    await type("Hitstun", "-1");
    await report().toContain("+15 on hit");
    await type("Hitstun", "");
    await report().toContain("+3 on hit");
  });

  test("both sides move, a group hits once, and an invulnerable opponent is not hit", async () => {
    // The opponent comes 0.5 m nearer by frame 6.
    await choose("Its state", "Jab");
    await report().toMatch(/Frame 4:.*Furthest hit: 1.50 m/);
    await choose("Its state", "Lunge");
    await report().toBe("Misses at every distance");
    await choose("Its state", "Idle");
    await open("boxer", "Lunge", 1);
    await type("Distance", "0.7");
    await report().toMatch(
      /^Frame 4: first hits belly → Reel Frame 6: second hits belly → Reel Furthest hit: 1.05 m \+9 /,
    );
    await open("boxer", "Jab", 1);
    await choose("Opponent", "boxer");
    await report().toMatch(/Frame 5:.*Furthest hit: 0.80 m/);
  });

  test("the opponent, the table and the palette follow a rebuild", async () => {
    await choose("Opponent", "dummy");
    await report().toContain("Furthest hit: 1.00 m");
    await button("Roster table").click();
    await page.getByLabel("Search the roster").fill("dummy idle");
    writeFiles(root, { "characters/dummy/character.yaml": dummy(0.405) });
    await expect.poll(async () => (await table())[1], SLOWLY).toContain("0.405");
    await button("Close").press("Escape");
    await report().toContain("Furthest hit: 1.10 m");
    expect((await look(GREEN)).pixels).toBeGreaterThan(50);
  });

  test("a level and a costume hold for every copy, and tinted copies take no palette", async () => {
    await open("dummy", "Jab", 6);
    expect((await look(RED)).pixels).toBe(0);
    await choose("Palette", "default");
    await button("Onion").click();
    await choose("Palette", "moss");
    await choose("Palette", "default");
    expect((await look(GREEN)).pixels).toBe(0);

    const { triangles = 0, errorMm = 0 } = readPublished(join(root, "out"), "dummy").data.lods?.[1] ?? {};
    const full = await trianglesDrawn();
    await choose("Level", `1: ${triangles} triangles, error ${errorMm.toFixed(1)} mm`);
    const coarse = await trianglesDrawn();
    await choose("Costume", "bare");
    const bare = await trianglesDrawn();
    // There are the character, its opponent, the shadows of both, and four neighbours.
    // A level's count includes the crown, which is one triangle, and is worn only in place of the tube.
    const copies = 8;
    expect(full - coarse).toBe(copies * (TUBE_TRIANGLES - (triangles - 1)));
    expect(coarse - bare).toBe(copies * (triangles - 1 - 1));
  });

  test("the controls fit a phone's width", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    for (const control of await page.locator(".game-bar :is(select, input, button)").all()) {
      const { x = -1, width = 0 } = (await control.boundingBox()) ?? {};
      expect([x >= 0, x + width <= 390]).toEqual([true, true]);
    }
  });
});
