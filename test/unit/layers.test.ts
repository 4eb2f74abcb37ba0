import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../support/blender.js";

/** A folder may import from those before it in a line. */
const TOOL =
  "format math diagnostics clip spec passes checks gltf blender cache config build watch farm preview/server cli";
const GAME = "format math runtime controller three preview/client";
const LINES = [TOOL, GAME].map((line) => line.split(" "));
const SELF_CONTAINED = ["format", "math", "runtime", "controller"];

const layerOf = (file: string) => LINES.flat().find((layer) => file.startsWith(`${layer}/`));

const files = readdirSync(join(REPO, "src"), { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\.tsx?$/.test(file) && file !== "index.ts");

const imports = files.flatMap((file) => {
  const found = readFileSync(join(REPO, "src", file), "utf8").matchAll(
    /(?:\bfrom |^import |\bimport\()"([^"]+)"[;)]/gm,
  );
  return [...found].map(([, name]) => ({ file, name, layer: layerOf(file) ?? "" }));
});

test("every source file is in a layer", () => {
  expect(imports.length).toBeGreaterThan(files.length);
  expect(files.filter((file) => !layerOf(file))).toEqual([]);
});

test("imports point left only", () => {
  const wrong = imports.filter(({ file, name, layer }) => {
    const target = layerOf(posix.join(posix.dirname(file), name)) ?? "";
    const pointsLeft = LINES.some((line) => line.includes(target) && line.indexOf(target) <= line.indexOf(layer));
    return name.startsWith(".") && !pointsLeft;
  });
  expect(wrong).toEqual([]);
});

test("what ships in a game imports no package, and nothing from Node", () => {
  expect(imports.filter(({ name, layer }) => SELF_CONTAINED.includes(layer) && !name.startsWith("."))).toEqual([]);
});
