/** What an output of format 2's stored project must show, whichever release built it. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { type Mesh, type MeshStandardMaterial, type Object3D, Vector3 } from "three";
import { expect } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { loadCharacter } from "../../src/three/index.js";
import { withoutTextures } from "./against-mixer.js";
import { near } from "./scenes.js";
import { LAMP_POSES } from "./stored.js";

const TOLERANCE_METRES = 0.0005;

export const readerOf = (out: string) => (path: string) => readFile(join(out, path));

export function isShown(object: Object3D | undefined): boolean {
  return object?.visible === true && object.scale.x > 0.01 && (!object.parent || isShown(object.parent));
}

/** The furthest that a vertex of Blender's is from the nearest of the mesh's. */
export function gapInSkin(root: Object3D, skin: number[][]): number {
  root.updateMatrixWorld(true);
  const body = root.getObjectByName("Body") as Mesh;
  const ours = Array.from({ length: body.geometry.attributes.position.count }, (_, index) =>
    body.getVertexPosition(index, new Vector3()).applyMatrix4(body.matrixWorld),
  );
  return Math.max(...skin.map((point) => Math.min(...ours.map((own) => own.distanceTo(new Vector3(...point))))));
}

export async function expectStoredProject(out: string): Promise<void> {
  const library = await openLibrary(readerOf(out), { meshoptDecoder: MeshoptDecoder, allPacks: true });
  const model = await loadCharacter(library, "lamp", { configureLoader: withoutTextures });
  const [lamp, shown] = [model.character, model.createInstance()];
  const materialOf = (name: string) => (shown.object.getObjectByName(name) as Mesh).material as MeshStandardMaterial;
  for (const [state, poses] of Object.entries(LAMP_POSES)) {
    for (const [index, { skin, spark, glow }] of poses.entries()) {
      shown.player.play(state, { frame: index + 1 });
      shown.update(0);
      expect(gapInSkin(shown.object, skin), `${state} ${index + 1}`).toBeLessThan(TOLERANCE_METRES);
      if (glow === undefined) continue;
      const { emissive, emissiveIntensity } = materialOf("Card");
      expect(emissive.r * emissiveIntensity).toBeCloseTo(glow, 2);
      expect(isShown(shown.object.getObjectByName("Spark"))).toBe(spark);
    }
  }

  const look = () => [isShown(shown.object.getObjectByName("Hat")), materialOf("Body").color.getHexString()];
  expect(look()).toEqual([false, "e7e7e7"]);
  shown.setCostume("formal");
  shown.setPalette("green");
  expect(look()).toEqual([true, "00ff00"]);
  const [full, half] = lamp.data.lods?.map(({ triangles }) => triangles) ?? [];
  expect(half).toBeLessThan(0.7 * full);

  const fists = [3, 4, 5, 6].map((frame) => lamp.hitboxesAt("Flash", frame));
  const fistOn = (frame: number) => ({
    from: near(...LAMP_POSES.Flash[frame - 1].fist),
    radius: 0.15,
    data: { damage: 3 },
  });
  expect(fists).toMatchObject([[], [fistOn(4)], [fistOn(5)], []]);
  expect([3, 4].map((frame) => lamp.hurtboxesAt("Flash", frame).length)).toEqual([0, 1]);
  expect([4, 5].map((frame) => lamp.canCancel("Flash", frame, "Taunt", "hit"))).toEqual([false, true]);
  expect([lamp.stateData("Flash"), lamp.windowData("Flash", 4)]).toEqual([{ group: "normals" }, { armour: true }]);

  const bolt = await library.load("bolt");
  expect(bolt.hitboxesAt("Fly", 6)).toMatchObject([{ from: near(0, 0, 1.5), radius: 0.25, data: { damage: 4 } }]);
}
