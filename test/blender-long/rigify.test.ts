import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { askBlender, distanceFromBlender, type Truth } from "../support/against-blender.js";
import { REPO, removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { loadInThree } from "../support/three-player.js";
import { gltfErrors } from "../support/validate-gltf.js";

const root = temporaryFolder();
let truth: Truth;

beforeAll(async () => {
  const blend = join(root, "human.blend");
  await runScript(join(REPO, "bench/blender/make_rigify.py"), [blend, "4", "plain"]);
  truth = await askBlender(blend, { vertices: true });
});
afterAll(() => removeFolder(root));

describe.each([
  ["standard", 0.5],
  ["compact", 0.5],
  ["compact", 0.1],
])("a Rigify human with stretching limbs, %s at %f mm", (profile, toleranceMm) => {
  const out = join(root, `${profile}-${toleranceMm}`);
  beforeAll(async () => {
    writeFiles(root, { "character.yaml": `toleranceMm: ${toleranceMm}` });
    const result = await run(root, ["build", "human.blend", "--out", out, "--profile", profile]);
    expect(result.findings()).toEqual([]);
  });

  test("is valid glTF", async () => {
    expect(await gltfErrors(readPublished(out, "human").glb)).toEqual([]);
  });

  test("plays in three.js with bones and vertices within the tolerance, as its data says", async () => {
    const { glb, data } = readPublished(out, "human");
    const { bonesMm, verticesMm, frames } = await distanceFromBlender(glb, truth);
    expect(frames).toBe(11 + 14 + 20 + 24);
    expect(verticesMm).toBeLessThan(toleranceMm);
    const recorded = Math.max(...Object.values(data.clips).map(({ errorMm }) => errorMm));
    expect(bonesMm).toBeLessThanOrEqual(recorded + 0.002);
    expect(recorded).toBeLessThan(toleranceMm);
  });

  test("has one root, a joined-up body, and a rigid chain with the stretch on leaves", async () => {
    const { glb, data } = readPublished(out, "human");
    const parentOf = (name: string) => {
      const joint = data.joints.find((other) => other.name === name);
      return data.joints.find(({ node }) => node === joint?.parent)?.name;
    };
    expect(data.joints.filter(({ parent }) => parent === undefined).map(({ name }) => name)).toEqual(["root"]);
    expect(data.joints.filter(({ scaleOf }) => scaleOf === undefined)).toHaveLength(74);
    expect(
      ["DEF-spine", "DEF-thigh.L", "DEF-upper_arm.R", "DEF-shoulder.R", "DEF-f_index.01.L", "DEF-shin.L_scale"].map(
        parentOf,
      ),
    ).toEqual(["root", "DEF-spine", "DEF-shoulder.R", "DEF-spine.003", "DEF-palm.01.L", "DEF-shin.L"]);

    const player = await loadInThree(glb);
    const lengths = [0, 0.1, 0.2, 0.3].map((seconds) => {
      player.pose("Move0003", seconds);
      expect(player.node("DEF-forearm.L")?.scale.toArray()).toEqual([1, 1, 1]);
      return player.node("DEF-forearm.L_scale")?.scale.y ?? 0;
    });
    expect(Math.max(...lengths)).toBeGreaterThan(1.1);
    expect(player.node("DEF-forearm.L_scale")?.children).toEqual([]);
  });
});
