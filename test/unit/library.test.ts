import { createHash } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openLibrary, Player } from "../../src/runtime/index.js";
import { digestByHand } from "../../src/runtime/sha256.js";
import { publishedInMemory } from "../support/in-memory.js";

const withStates = (lengths: Record<string, number>) => ({
  states: Object.fromEntries(
    Object.entries(lengths).map(([name, frames]) => [name, { clip: null, missing: true, play: "exact", frames }]),
  ),
});

test("loads by URL, with any name, and says what the server answered", async () => {
  const id = "héro #1 忍者";
  const { files } = publishedInMemory({ [id]: { fps: 24 }, gone: {} });
  delete files["gone/gone.json"];
  const server = createServer((request, response) => {
    const file = files[decodeURIComponent(request.url ?? "").replace("/game/out/", "")];
    response.writeHead(file ? 200 : 404).end(file);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  try {
    const library = await openLibrary(
      `http://127.0.0.1:${(server.address() as AddressInfo).port}/game/out/manifest.json`,
    );
    expect((await library.loadFrameData(id)).data.fps).toBe(24);
    await expect(library.loadFrameData("gone")).rejects.toMatchObject({
      code: "unreadable",
      message: expect.stringMatching(/game\/out\/gone\/gone.json: .*404/),
    });
  } finally {
    server.closeAllConnections();
    server.close();
  }
});

test("refuses a later format, a page that is not JSON, a damaged file and an unknown character", async () => {
  const opening = (text: string) => openLibrary(() => Buffer.from(text));
  await expect(opening('{"formatVersion":3}')).rejects.toThrow("is in format 3, and this runtime reads up to 2");
  await expect(opening("<!doctype html>")).rejects.toMatchObject({ code: "format" });

  const { files, read } = publishedInMemory({ hero: {} });
  files["hero/hero.json"] = Buffer.from("{}");
  const library = await openLibrary(read);
  await expect(library.loadFrameData("hero")).rejects.toMatchObject({ code: "hash" });
  await expect(library.loadFrameData("villain")).rejects.toThrow('no character "villain". It has: hero.');
});

test("a path in place of a URL, and a reader that gives text, are told what to do", async () => {
  for (const path of ["out/manifest.json", "C:\\out\\manifest.json", new URL("manifest.json", import.meta.url)])
    await expect(openLibrary(path)).rejects.toThrow("give openLibrary a function that reads them");
  await expect(openLibrary(() => "{}" as never)).rejects.toThrow("must give bytes");
});

test("a wrong name among many is answered with the likeliest first", async () => {
  const names = [..."ABCDEFGHIJKLMNOP", "Spot", "SpotDodge"];
  const { read } = publishedInMemory({ hero: withStates(Object.fromEntries(names.map((name) => [name, 1]))) });
  const hero = await (await openLibrary(read)).loadFrameData("hero");
  expect(() => hero.windowAt("spotdodge", 1)).toThrow("It has: SpotDodge, Spot, A, B,");
});

test("a file that a build replaced after the manifest was read is read again", async () => {
  const { files, read } = publishedInMemory({ hero: { fps: 24 } });
  const library = await openLibrary(read);
  Object.assign(files, publishedInMemory({ hero: { fps: 30 } }).files);
  expect((await library.loadFrameData("hero")).data.fps).toBe(30);
});

test("a stale character is reported", async () => {
  const told: string[] = [];
  const library = await openLibrary(publishedInMemory({ hero: {} }, { stale: true }).read, {
    onStale: (id) => told.push(id),
  });
  expect([(await library.loadFrameData("hero")).stale, told]).toEqual([true, ["hero"]]);
});

test("a rebuild keeps players and snapshots on their state and frame, though states come and go", async () => {
  const { files, read } = publishedInMemory({ hero: withStates({ Old: 9, Jab: 5 }) });
  const library = await openLibrary(read);
  const hero = await library.loadFrameData("hero");
  const [jabbing, lost] = [new Player(hero, { defaultState: "Jab" }), new Player(hero, { defaultState: "Old" })];
  jabbing.step(3);
  const snapshot = jabbing.save();
  expect(await library.refresh()).toEqual([]);

  Object.assign(files, publishedInMemory({ hero: withStates({ New: 1, Other: 1, Jab: 8 }) }).files);
  expect(await library.refresh()).toEqual(["hero"]);
  for (const player of [jabbing, lost]) player.step(4);
  expect([jabbing.state, jabbing.frame, lost.state, lost.frame]).toEqual(["Jab", 8, "Old", 5]);
  lost.restore(snapshot);
  expect([lost.state, lost.frame]).toEqual(["Jab", 4]);
});

test("a rebuild changes an open window in place, and replaces one of another name", async () => {
  const jab = (name: string, flags: string[]) => ({
    hero: { states: { Jab: { clip: null, play: "exact", frames: 9, windows: [{ name, first: 1, last: 9, flags }] } } },
  });
  const { files, read } = publishedInMemory(jab("active", []));
  const library = await openLibrary(read);
  const heard: string[] = [];
  const player = new Player(await library.loadFrameData("hero"), {
    defaultState: "Jab",
    onWindowEnter: ({ name }) => heard.push(`+${name}`),
    onWindowExit: ({ name }) => heard.push(`-${name}`),
  });
  for (const name of ["active", "startup"]) {
    Object.assign(files, publishedInMemory(jab(name, ["armour"])).files);
    await library.refresh();
    player.step();
    expect(player.hasFlag("armour")).toBe(true);
  }
  expect(heard).toEqual(["+active", "-active", "+startup"]);
});

test("the hash for pages with no crypto.subtle is SHA-256", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 300, size: "max" }), (bytes) => {
      expect(Buffer.from(digestByHand(bytes))).toEqual(createHash("sha256").update(bytes).digest());
    }),
    { seed: 6 },
  );
});

test("a library with a reader cannot follow a watch without its address", async () => {
  const library = await openLibrary(publishedInMemory({ hero: {} }).read);
  expect(() => library.follow()).toThrow(
    new RangeError("A library with a reader needs the watch's address as server."),
  );
});
