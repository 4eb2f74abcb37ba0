import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { inBlender, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, onScreen } from "../support/browser.js";
import { clipwright, readPublished, snapshot, writeFiles } from "../support/cli.js";
import { usePreview } from "../support/preview-page.js";
import { type Serving, serveOnLoopback, startServing } from "../support/serving.js";
import { eventually } from "../support/watching.js";

const MARKUP = "<img src=x onerror=alert(1)>: #1";
const FILE = "characters/boxer/character.yaml";

const SETTINGS = `# The boxer's moves.
extends: ../_shared/moves.yaml

attacks:
  Jab: # the fast one
    windows: [{ startup: 4 },  { active: 2 }, { recovery: 14 }] # tuned on Monday
    iasa: 15
    events:
      - { name: whoosh, frame: 3 } # a sound
    hitboxes:
      fist: { bone: hand, offset: [0, 0.5, 0], radius: 0.4, data: { damage: 3 } }
    cancels: [{ during: [7, 12], into: [Kick] }]

  Hook: &hook { clip: Jab, windows: [{ startup: 5 }, { active: 15 }] }
  Hook2: *hook
`;

// The hand is turned a quarter round about its own X, so its Y points forward and its Z down.
const SCENES = `
rig, body = new_character()
turn = (0.7071068, 0.7071068, 0, 0)
for name in ("Jab", "Dodge", "Toss"):
    add_action(rig, name, {"hand:rotation_quaternion": {1: turn, 20: turn}, "arm:location": {1: (0, 0, 0), 20: (0, 0, len(name) / 10)}})
add_action(rig, "Kick", {"hand:rotation_quaternion": {1: turn, 20: turn}, "arm:location": {1: (0, 0, 0), 20: (1, 0, 0)}},
           markers=[("startup", 1), ("active", 6), ("recovery", 9), ("iasa", 17), ("event:thud", 4), ("event:thud", 12)])
save("characters/plain/plain.blend")
save("characters/loose.blend")
boot = add_object("HIT_boot")
boot.empty_display_size, boot["damage"], boot["angle"] = 0.3, 5, 40
parent_to_bone(boot, rig, "arm")
add_action(boot, "Kick_Boot", {"hide_render": {1: True, 5: False, 8: True}}, "CONSTANT")
save("characters/boxer/boxer.blend")
`;

const root = temporaryFolder();
let page: Page;
let watch: Serving;
let game: Awaited<ReturnType<typeof serveOnLoopback>>;

const written = (file = FILE): string => readFileSync(join(root, file), "utf8");
const built = (id = "boxer") => readPublished(join(root, "out"), id).data;
const windowsOf = (state: string) => built().states[state].windows?.map(({ first, last }) => [first, last]);
const grip = (name: string) => page.getByRole("slider", { name, exact: true });
const button = (name: string) => page.getByRole("button", { name, exact: true });
const saved = () => page.getByText("Edits are saved in").waitFor();

async function show(state: string, frame: number, id = "boxer"): Promise<void> {
  await page.goto(`${watch.url}#character=${id}&state=${state}&frame=${frame}`);
  await onScreen(page, { drawn: `${id} ${state} ${frame}` });
  if ((await button("Edit").getAttribute("aria-pressed")) === "false") await button("Edit").click();
}

/** `whileHeld` runs before the button is let go. */
async function drag(handle: Locator, across: number, down = 0, whileHeld?: () => Promise<void>): Promise<void> {
  await handle.hover();
  const { x = 0, y = 0, width = 0, height = 0 } = (await handle.boundingBox()) ?? {};
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + across, y + height / 2 + down, { steps: 2 });
  await whileHeld?.();
  await page.mouse.up();
}

async function dragFrames(name: string, frames: number, whileHeld?: () => Promise<void>): Promise<void> {
  const handle = grip(name).first();
  await drag(handle, frames * ((await handle.locator("..").boundingBox())?.width ?? 0), 0, whileHeld);
}

async function confirm(reason: RegExp): Promise<void> {
  const before = snapshot(join(root, "characters"));
  expect(await page.getByRole("dialog").innerText()).toMatch(reason);
  expect(snapshot(join(root, "characters"))).toEqual(before);
  await button("Write it").click();
  await saved();
}

async function undoAll(): Promise<void> {
  while (await button("Undo").isEnabled()) {
    await page.keyboard.press("Control+z");
    await saved();
  }
  expect(written()).toBe(SETTINGS);
}

describe.skipIf(!CHROMIUM)("editing in the preview", () => {
  const preview = usePreview(root);
  beforeAll(async () => {
    game = await serveOnLoopback((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>"));
    writeFiles(root, {
      [FILE]: SETTINGS,
      "characters/_shared/moves.yaml": "attacks: { Toss: { windows: [{ startup: 10 }, { active: 10 }] } }",
      "pipeline.config.ts": `export default {
        preview: { origins: ["${game.origin}"] },
        data: { hitbox: { damage: "integer", "angle?": "number", "note?": "string" } },
        spec: { name: "game", states: { Dodge: { play: "exact", windows: [{ startup: 5 }, { active: 15, flags: ["safe"] }] }, Taunt: { play: "free" } } },
      };`,
    });
    await inBlender(root, SCENES);
    ({ watch, page } = await preview.start({ width: 1280, height: 800 }));
    await eventually(() => ["boxer", "plain", "loose"].map(built));
  });
  afterAll(() => game?.close());

  test("a window's edge shows as it is dragged, and changes only its own numbers in the file", async () => {
    await show("Jab", 1);
    await dragFrames("End of startup", -1, async () => {
      await page.locator('.windows > [title="active 4–6"]').waitFor();
      expect(written()).toBe(SETTINGS);
    });
    await saved();
    expect(written()).toBe(SETTINGS.replace("startup: 4 },  { active: 2", "startup: 3 },  { active: 3"));
    expect(windowsOf("Jab")).toEqual([
      [1, 3],
      [4, 6],
      [7, 20],
    ]);
    await undoAll();
    expect(windowsOf("Jab")?.[0]).toEqual([1, 4]);
    await page.keyboard.press("Control+Shift+z");
    await saved();
    expect(windowsOf("Jab")?.[0]).toEqual([1, 3]);
    await undoAll();
  });

  test("with Retime, the jab gets a frame faster, and its IASA and its cancel go along", async () => {
    await button("Retime").click();
    await dragFrames("End of startup", -1);
    await saved();
    await button("Retime").click();
    const wanted = SETTINGS.replace("startup: 4", "startup: 3, clipFrames: 4").replace("iasa: 15", "iasa: 14");
    expect(written()).toBe(wanted.replace("[7, 12]", "[6, 11]"));
    expect(built().states.Jab).toMatchObject({ frames: 19, windows: [{ last: 3 }, { first: 4, clipFirst: 5 }, {}] });
    await undoAll();
  });

  test("the actionable frame, an event, a cancel and a hitbox's frames move, also by quick keys", async () => {
    for (const _ of [1, 2, 3]) await grip("Actionable frame").press("ArrowLeft");
    await dragFrames("Event whoosh", 2);
    await dragFrames("End of the cancel into Kick", 4);
    await dragFrames("End of fist", 2);
    await saved();
    const wanted = SETTINGS.replace("iasa: 15", "iasa: 12")
      .replace("frame: 3", "frame: 5")
      .replace("[7, 12]", "[7, 16]");
    expect(written()).toBe(wanted.replace("damage: 3 }", "damage: 3 }, during: [5, 8]"));
    const { states, clips, boxes } = built();
    expect(states.Jab).toMatchObject({ actionable: 12, cancels: [{ first: 7, last: 16 }] });
    expect([clips.Jab.events, boxes?.Jab]).toMatchObject([[{ frame: 5 }], { hitboxes: [{ first: 5, last: 8 }] }]);
    await undoAll();
  });

  test("a hitbox follows the pointer in the view, along its bone's own axes in the file", async () => {
    const fist = async () => {
      const library = await openLibrary((path) => readFileSync(join(root, "out", path)));
      return (await library.loadFrameData("boxer")).hitboxesAt("Jab", 5)[0];
    };
    const placeOf = async (title: string) => (await page.getByTitle(title).boundingBox()) ?? { x: 0, y: 0 };
    await show("Jab", 5);
    await button("Game camera").click();
    await page.getByTitle("Move fist").hover();
    const [before, start] = [await fist(), await placeOf("Move fist")];
    const pixelsPerMetre = (start.y - (await placeOf("Resize fist")).y) / 0.4;
    await drag(page.getByTitle("Move fist"), 0.2 * pixelsPerMetre, 0.3 * pixelsPerMetre);
    await saved();
    await drag(page.getByTitle("Resize fist"), 0, -0.1 * pixelsPerMetre);
    await saved();
    const near = (value: number) => expect.closeTo(value, 1.5);
    const after = await fist();
    expect([...after.from.map((value, axis) => value - before.from[axis]), after.radius]).toEqual(
      [0, -0.3, 0.2, 0.5].map(near),
    );
    expect(JSON.parse(/offset: (\[.*?\])/.exec(written())?.[1] ?? "")).toEqual([0, 0.7, 0.3].map(near));
    await undoAll();
  });

  test("a hitbox's data stays text, and data that the config forbids is not written", async () => {
    const type = async (data: string) => {
      await page.getByLabel("Data").fill(data);
      await page.getByLabel("Data").blur();
    };
    await type(JSON.stringify({ damage: 4, note: MARKUP }));
    await saved();
    expect(built().boxes?.Jab).toMatchObject({ hitboxes: [{ data: { damage: 4, note: MARKUP } }] });
    expect(await page.locator(".frame-data .shown").innerText()).toContain(MARKUP);
    await undoAll();
    for (const [data, reason] of [
      ['{ "damage": "lots" }', "data.damage"],
      ["damage: 3", "Data is JSON"],
    ]) {
      await type(data);
      await page.getByRole("alert").getByText(reason).waitFor();
    }
    await page.getByLabel("Radius").fill("-1");
    await page.getByLabel("Radius").blur();
    await page.getByRole("alert").getByText("radius").waitFor();
    expect(written()).toBe(SETTINGS);
  });

  test("what comes from markers, an empty, the spec, a shared file or an alias is named first", async () => {
    await show("Kick", 6);
    await dragFrames("End of startup", 1);
    await button("Leave it").click();
    await page.locator('.windows > [title="startup 1–5"]').waitFor();
    await dragFrames("End of startup", 1);
    await confirm(/windows of Kick come from markers/);
    await dragFrames("Actionable frame", 1);
    await confirm(/IASA of Kick comes from markers/);
    await dragFrames("Event thud", 1);
    await confirm(/event thud of Kick comes from a marker/);
    await page.getByLabel("Data").fill('{ "damage": 8, "angle": 40 }');
    await page.getByLabel("Data").blur();
    await confirm(/field damage comes from a custom property of the empty HIT_boot/);
    expect(await page.getByTitle("Move boot").count()).toBe(0);
    await show("Dodge", 1);
    await dragFrames("End of startup", 2);
    await confirm(/windows of Dodge come from the spec/);
    await show("Toss", 1);
    await dragFrames("End of startup", 2);
    await confirm(/comes from characters\/_shared\/moves.yaml/);
    await show("Hook", 1);
    await dragFrames("End of startup", 2);
    await confirm(/alias repeats this setting in attacks.Hook2/);

    const { states, clips, boxes } = built();
    expect(["Kick", "Dodge", "Toss", "Hook", "Hook2"].map((state) => windowsOf(state)?.[0][1])).toEqual([
      6, 7, 12, 7, 5,
    ]);
    expect([states.Kick.actionable, states.Dodge.windows?.[1].flags]).toEqual([18, ["safe"]]);
    expect(clips.Kick.events.map(({ frame }) => frame)).toEqual([5, 12]);
    expect(boxes?.Kick).toMatchObject({ hitboxes: [{ first: 5, last: 7, data: { damage: 8, angle: 40 } }] });
    await undoAll();
  });

  test("a clip is chosen for a state, in a file that is made for it and that undo takes away", async () => {
    await show("Taunt", 1, "plain");
    await page.getByLabel("Clip").selectOption("Toss");
    await saved();
    expect(written("characters/plain/character.yaml")).toBe("states:\n  Taunt:\n    clip: Toss\n");
    expect(built("plain").states.Taunt.clip).toBe("Toss");
    await button("Undo").click();
    await saved();
    expect(existsSync(join(root, "characters/plain/character.yaml"))).toBe(false);
    await show("Dodge", 1, "loose");
    await page.getByRole("alert").getByText("Move its file into a folder called loose").waitFor();
  });

  test("a file that changed on disk is not overwritten, by an edit or by an undo", async () => {
    await show("Jab", 1);
    await grip("Actionable frame").press("ArrowRight");
    await saved();
    const theirs = SETTINGS.replace("iasa: 15", "iasa: 9");
    await page.route(
      "**/tuning.json",
      async (route) => {
        writeFiles(root, { [FILE]: theirs });
        await route.continue();
      },
      { times: 1 },
    );
    await grip("Actionable frame").press("ArrowRight");
    await page.getByRole("alert").getByText("has changed on disk").waitFor();
    await page.locator('[aria-label="Actionable frame"][aria-valuenow="9"]').waitFor();
    await page.keyboard.press("Control+z");
    await page.getByRole("alert").getByText("nothing to undo").waitFor();
    expect(written()).toBe(theirs);
  });

  describe("is refused", () => {
    /** Posts a good edit from a page, and gives the status, or 0 if the browser withholds it. */
    async function post(from: Page, server: string, character = "boxer"): Promise<[number, string]> {
      const { revision } = await (await fetch(`${watch.url}tuning.json?character=boxer`)).json();
      const body = JSON.stringify({ character, revision, edit: { kind: "actionable", state: "Jab", frame: 2 } });
      const before = snapshot(join(root, "characters"));
      const answer = await from.evaluate(
        ([url, body]) =>
          fetch(url, { method: "POST", body }).then(
            async (reply) => [reply.status, await reply.text()],
            () => [0, ""],
          ),
        [`${server}tuning.json`, body],
      );
      expect(snapshot(join(root, "characters"))).toEqual(before);
      return answer as [number, string];
    }

    test("to other pages, even those in preview.origins or those that frame it, and to other programs", async () => {
      await page.goto(game.origin);
      expect((await post(page, watch.url))[0]).toBe(403);
      await page.setContent(
        `<iframe src="${watch.url}#character=boxer&state=Jab&frame=1" width="1200" height="700"></iframe>`,
      );
      await page.frameLocator("iframe").locator('canvas[data-drawn="boxer Jab 1"]').waitFor({ timeout: 120_000 });
      expect(await page.frameLocator("iframe").locator(".edit-bar").count()).toBe(0);
      await page.goto(game.origin.replace("127.0.0.1", "localhost"));
      expect((await post(page, watch.url))[0]).toBe(0);
      expect((await fetch(`${watch.url}tuning.json`, { method: "POST", body: "{}" })).status).toBe(403);
    });

    test("for anything but a character of the watch", async () => {
      await page.goto(watch.url);
      for (const id of ["../characters/boxer", "_shared"])
        expect((await post(page, watch.url, id))[1]).toContain("does not build");
    });

    test.each([
      ["a watch that is open to the network", ["watch", "characters/boxer", "--host", "0.0.0.0", "--out", "open"], 403],
      ["a preview with no watch", ["preview"], 405],
      ["an export", ["preview", "--out", "site/out"], 405],
    ])("in %s", async (name, args, status) => {
      if (name === "an export") await clipwright(root, ["preview", "--export", "site"]);
      const other = await startServing(root, args);
      try {
        await page.goto(`${other.url}#character=boxer&state=Jab&frame=1`);
        await onScreen(page, { drawn: "boxer Jab 1" });
        expect(await button("Edit").count()).toBe(0);
        expect((await post(page, other.url))[0]).toBe(status);
      } finally {
        await other.stop();
      }
    });
  });
});
