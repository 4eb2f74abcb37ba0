import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../support/cli.js";
import { openBundle, sceneProject } from "../support/scenes.js";

const { root, scene } = sceneProject();
const here = (name: string): string => join(root, "characters/baked", name);

// Each file holds one frame: the mesh, moved along X.
const baked = scene(
  "baked",
  `
  import struct
  slide(rig, "Walk")
  os.makedirs(here, exist_ok=True)
  for name, metres in (("shape.pc2", 1), ("next.pc2", 3)):
      points = [value for vertex in body.data.vertices for value in (vertex.co.x + metres, vertex.co.y, vertex.co.z)]
      with open(here + name, "wb") as file:
          file.write(struct.pack(f"<12siiffi{len(points)}f", b"POINTCACHE2", 1, len(points) // 3, 0, 1, 1, *points))
  cache = body.modifiers.new("Cache", "MESH_CACHE")
  cache.cache_format, cache.filepath = "PC2", "//shape.pc2"`,
);

test("a Mesh Cache's file is a source: a change to it rebuilds the model, and it is found if it moves", async () => {
  const middleX = async (): Promise<number> => {
    const [least, , , most] = (await openBundle(join(root, "out"), "baked")).bounds("Walk", 1);
    return (least + most) / 2;
  };
  expect(baked.findings("link-missing")).toEqual([]);
  expect(await middleX()).toBeCloseTo(1, 3);

  renameSync(here("next.pc2"), here("shape.pc2"));
  await run(root);
  expect(await middleX()).toBeCloseTo(3, 3);

  mkdirSync(here("caches"));
  renameSync(here("shape.pc2"), here("caches/shape.pc2"));
  expect((await run(root)).findings("baked", "link-moved")).toMatchObject([
    { message: expect.stringContaining("cache file") },
  ]);
  expect(await middleX()).toBeCloseTo(3, 3);
});
