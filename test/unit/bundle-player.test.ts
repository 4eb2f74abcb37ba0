import { expect, test } from "vitest";
import { BundlePlayer } from "../../src/gltf/bundle-player.js";
import { Figure } from "../support/gltf-figure.js";

test("a joint reaches the vertices that it moves by a fifth weight", async () => {
  const figure = new Figure();
  const topOnly = (first: number) => [0, 0, 0, 0, 0, 0, 0, 0, first, 0, 0, 0];
  figure.body
    .getMesh()
    ?.listPrimitives()[0]
    .setAttribute("JOINTS_0", figure.accessor("VEC4", Uint8Array.from(topOnly(1))))
    .setAttribute("WEIGHTS_0", figure.accessor("VEC4", [1, 0, 0, 0, 1, 0, 0, 0, 0.9, 0, 0, 0]))
    .setAttribute("JOINTS_1", figure.accessor("VEC4", Uint8Array.from(topOnly(2))))
    .setAttribute("WEIGHTS_1", figure.accessor("VEC4", topOnly(0.1)));
  const player = await BundlePlayer.open(await figure.glb());
  const reachOf = (joint: string) => player.reaches()[player.json.nodes.findIndex(({ name }) => name === joint)];
  // The top vertex is at a height of 1.9 m, the head at 1.7 m and the spine at 1.4 m.
  expect(reachOf("head")).toBeCloseTo(0.2);
  expect(reachOf("spine")).toBeCloseTo(0.5);
});
