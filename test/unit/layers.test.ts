import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../support/blender.js";

/** A folder may import from those before it in a line. */
const TOOL = `format math diagnostics concurrency package clip spec passes retarget skin lod checks gltf textures blender cache config
  pipeline/sources pipeline/plan pipeline/bundle pipeline/data pipeline/validate pipeline
  output session commands farm preview/server cli`;
const GAME = "format math runtime controller three preview/client";
const LINES = [TOOL, GAME].map((line) => line.split(/\s+/));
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

const targets = imports.flatMap(({ file, name }): [string, string][] =>
  name.startsWith(".") ? [[file.replace(/\.tsx?$/, ".js"), posix.join(posix.dirname(file), name)]] : [],
);

/** The first circle that is found, as the names along it. */
function findCircle(edges: readonly [from: string, to: string][]): string[] | undefined {
  const cleared = new Set<string>();
  const follow = (name: string, path: string[]): string[] | undefined => {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    if (cleared.has(name)) return undefined;
    for (const [, to] of edges.filter(([from, other]) => from === name && other !== name)) {
      const circle = follow(to, [...path, name]);
      if (circle) return circle;
    }
    cleared.add(name);
    return undefined;
  };
  return edges.map(([from]) => follow(from, [])).find(Boolean);
}

test("a planted circle is found", () => {
  const line: [string, string][] = [
    ["a", "b"],
    ["b", "c"],
    ["a", "c"],
  ];
  expect([findCircle(line), findCircle([...line, ["c", "a"]])]).toEqual([undefined, ["a", "b", "c", "a"]]);
});

test("no files import each other in a circle, even for types", () => {
  expect(findCircle(targets)).toBeUndefined();
});

test("no folders import each other in a circle, even a folder and one inside it", () => {
  expect(findCircle(targets.map(([from, to]) => [posix.dirname(from), posix.dirname(to)]))).toBeUndefined();
});

test("after its sources, the pipeline knows nothing of .blend files or of Blender's jobs", () => {
  const later = targets.filter(([from]) => /^(pipeline\/(?!sources\/)|output|session|commands)/.test(from));
  expect(later.length).toBeGreaterThan(100);
  expect(later.filter(([, to]) => to.startsWith("pipeline/sources/blend/") || to === "blender/jobs.js")).toEqual([]);
});

test("what ships in a game imports no package, and nothing from Node", () => {
  expect(imports.filter(({ name, layer }) => SELF_CONTAINED.includes(layer) && !name.startsWith("."))).toEqual([]);
});
