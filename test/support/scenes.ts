import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { dedent, inBlender, removeFolder, temporaryFolder } from "./blender.js";
import { type Run, readPublished, run, writeFiles } from "./cli.js";
import { loadInThree } from "./three-player.js";
import { gltfErrors } from "./validate-gltf.js";

/**
 * A project with one character for each scene, made in one run of Blender and built once.
 *
 * The kit's bones stand upright, so their own axes are the game's: at rest, root is at (0, 0, 0),
 * arm at (0, 1, 0) and hand at (0, 2, 0).
 */
export function sceneProject(flags: string[] = []) {
  const root = temporaryFolder();
  const scripts: string[] = [];
  let result: Run;
  let version: number;

  beforeAll(async () => {
    version = await inBlender(root, `${scripts.join("\n")}\nanswer(bpy.app.version[0] * 100 + bpy.app.version[1])`);
    result = await run(root, ["build", ...flags]);
  });
  afterAll(() => removeFolder(root));

  /** `python` starts with the kit's character as `rig` and `body`. What it leaves open is saved as `<id>/<id>.blend`. */
  function scene(id: string, python: string, yaml?: string) {
    scripts.push(
      `here = "characters/${id}/"`,
      "rig, body = new_character()",
      dedent(python),
      `save(here + "${id}.blend")`,
    );
    if (yaml) writeFiles(root, { [`characters/${id}/character.yaml`]: yaml });

    const findings = (code?: string) => result.findings(id, code);
    const problems = () => findings().filter(({ severity }) => severity !== "note");
    return {
      findings,
      /** The one error of a character that must not be published. */
      refusal() {
        expect(result.built(id)).toBeUndefined();
        const errors = findings().filter(({ severity }) => severity === "error");
        expect(errors).toHaveLength(1);
        return errors[0];
      },
      /** The bundle, which must be valid and have come with exactly these warnings. */
      async open(...warnings: string[]) {
        const found = problems();
        expect(found.map(({ code }) => code).sort(), JSON.stringify(found)).toEqual(warnings.sort());
        return openBundle(join(root, "out"), id);
      },
    };
  }
  let verified: Promise<Run> | undefined;
  /** What `verify` finds in a character, apart from notes. */
  async function verify(id: string) {
    verified ??= run(root, ["verify", ...flags]);
    return (await verified).findings(id).filter(({ severity }) => severity !== "note");
  }
  /** The version is 403 for Blender 4.3. */
  return { root, scene, verify, version: () => version };
}

export async function openBundle(out: string, id: string) {
  const { glb, data } = readPublished(out, id);
  expect(await gltfErrors(glb)).toEqual([]);
  const player = await loadInThree(glb);
  const show = (clip: string, frame: number): void => player.pose(clip, (frame - 1) / data.fps);
  return {
    ...player,
    glb,
    data,
    show,
    frames: Object.fromEntries(Object.entries(data.clips).map(([name, { frames }]) => [name, frames])),
    joints: data.joints.map(({ name }) => name),
    meshes: (player.json.nodes as { name: string; mesh?: number }[])
      .flatMap(({ name, mesh }) => (mesh === undefined ? [] : [name]))
      .sort(),
    /** Where a node is on a game frame, or a point `along` its Y axis. */
    at(clip: string, frame: number, node = "hand", along = 0): number[] {
      show(clip, frame);
      return player.point(node, 0, along, 0);
    },
    /** The lowest corner of the box around a deformed mesh, then the highest. */
    bounds(clip: string, frame: number, mesh = "Body"): number[] {
      show(clip, frame);
      const points = player.vertices(mesh).map((vertex) => vertex.toArray());
      return [Math.min, Math.max].flatMap((pick) => [0, 1, 2].map((axis) => pick(...points.map((at) => at[axis]))));
    },
  };
}

/** Matches numbers that are each within 0.5 mm, the default tolerance. */
export function near(...metres: number[]): unknown[] {
  return metres.map((value) => expect.closeTo(value, 3));
}
