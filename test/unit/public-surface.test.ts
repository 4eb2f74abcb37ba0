import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { withDeclarations } from "../support/declarations.js";
import { exportedTypes } from "../support/exported-types.js";
import { UNDER_WINE } from "../support/machine.js";
import { publicSurface, settingTypes } from "../support/public-surface.js";
import { read } from "../support/source-text.js";

const without = (lines: string[], others: string[]): string[] => lines.filter((line) => !others.includes(line));

// TypeScript's API never answers under Wine.
describe.skipIf(UNDER_WINE)("the package", () => {
  // No tool rewrites these lists, so that changing a line of one is a choice that shows in review.
  const [names, types] = ["public-surface", "public-types"].map((list) =>
    read(`test/fixtures/${list}.txt`).trim().split(/\r?\n/),
  );
  let present: Awaited<ReturnType<typeof publicSurface>>;

  beforeAll(async () => {
    present = await publicSurface();
  }, 120_000);

  test("no public name has disappeared", () => {
    expect(without(names, present.names)).toEqual([]);
  });

  test("whatever is new has been added to test/fixtures/public-surface.txt, to be kept for good", () => {
    expect(without(present.names, names)).toEqual([]);
  });

  test("types and defaults are those in test/fixtures/public-types.txt", () => {
    const difference = { promised: without(types, present.types), present: without(present.types, types) };
    expect(difference).toEqual({ promised: [], present: [] });
  });
});

describe("a planted change", () => {
  const LIBRARY = `
    interface Inner<Item> { size: number; items: readonly Item[]; next?: Inner<Item> }
    type Mode = "fast" | "slow";
    export interface Options { mode?: Mode; inner: Inner<string>; onEnd(at: [number, number]): void }
    export declare class Player<Own extends string = string> {
      constructor(options: Options);
      private secret;
      frame: number;
      play(name: Own, length?: number): Promise<boolean>;
    }
    export declare function open(path: string | URL): Player;
    export {};`;
  const BREAKING = [
    ["size: number", "size: string"],
    ["Inner<string>", "Inner<number>"],
    ["mode?:", "mode:"],
    ['"fast" | "slow"', '"fast"'],
    ["[number, number]", "[number, number, number]"],
    ["Own extends string = string", "Own extends string = never"],
    ["constructor(", "private constructor("],
    ["frame: number", "readonly frame: number"],
    ["frame: number", "frame: number | undefined"],
    ["length?: number", "length: number"],
    ["name: Own, length?: number", "length: number, name?: Own"],
    ["Promise<boolean>", "boolean"],
    ["string | URL", "URL"],
  ];

  test.skipIf(UNDER_WINE)("of an exported type shows, and one of an internal name or file does not", () => {
    const folder = temporaryFolder();
    onTestFinished(() => removeFolder(folder));
    const [, inner, ...rest] = LIBRARY.replaceAll("Inner", "Moved")
      .replaceAll("Own", "Name")
      .replaceAll("Mode", "Pace")
      .replace("secret", "hidden")
      .replace("length", "frames")
      .split("\n");
    const sources = [
      LIBRARY,
      `import type { Moved } from "./moved.js";${rest.join("\n")}`,
      ...BREAKING.map(([from, to]) => LIBRARY.replace(from, to)),
    ];
    writeFiles(folder, {
      "moved.d.ts": `export ${inner}`,
      ...Object.fromEntries(sources.map((text, index) => [`${index}.d.ts`, text])),
    });

    const entries = Object.fromEntries(sources.map((_, index) => [index, join(folder, `${index}.d.ts`)]));
    const lines = withDeclarations(folder, entries, (found) => exportedTypes(found, []));
    const [original, renamed, ...changed] = sources.map((_, index) =>
      lines.flatMap((line) => (line.startsWith(`${index} `) ? line.replace(/^\d+ /, "") : [])).sort(),
    );
    expect(original).toContain("Player.play: ((T0, number?) => Promise<boolean>)");
    expect(renamed).toEqual(original);
    expect(BREAKING.filter((_, index) => without(original, changed[index]).length === 0)).toEqual([]);
  });

  const weights = z.int().max(8).describe("Bones to a vertex. Default: 4.");
  test.each([
    ["type", z.string().describe("Default: 4.").optional(), "export.weights?: integer(maximum 8)"],
    ["range", weights.max(4).describe("Default: 4.").optional(), "export.weights?: integer(maximum 8)"],
    ["need", weights, "export.weights?: integer(maximum 8)"],
    ["default", weights.describe("Default: 8.").optional(), "export.weights defaults to 4"],
  ])("of a setting's %s shows", (_, changed, lost) => {
    const linesOf = (setting: z.ZodType) => settingTypes(z.object({ export: z.object({ weights: setting }) }));
    expect(without(linesOf(weights.optional()), linesOf(changed))).toEqual([lost]);
  });
});
