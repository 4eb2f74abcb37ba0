import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { type Run, readPublished, run, writeFiles } from "../support/cli.js";
import { blenderVersion, realCharacters } from "../support/machine.js";
import { compareClips, loadAnimated, PUBLIC_CHARACTERS, PUBLIC_MOTION, percentile } from "../support/retargeting.js";
import { gltfErrors } from "../support/validate-gltf.js";

const [characters, blender] = [realCharacters() ?? "", blenderVersion("5.2")];
const motion = join(characters, "../motion");
// The knight needs no Blender, and gets every clip but the three that it has itself. These are the hardest for the others.
const OWN = ["Interact", "Jump_Land", "Jump_Start", "T-Pose"];
const HARDEST = ["Dance_Loop", "Punch_Cross", "Walk_Loop", "*1H_Attack_Chop", "*Slice_Diagonal", "01_01", "walk"];

describe.skipIf(!characters || !blender)("other people's motion, with no map", () => {
  const root = temporaryFolder();
  const sources = Object.keys(PUBLIC_MOTION).map((file) => ({ file: join(motion, file), retarget: true }));
  const clipwright = (...args: string[]) => run(root, args, { CLIPWRIGHT_BLENDER: blender });
  let built: Run;

  beforeAll(async () => {
    for (const id of ["quaternius-alien", "kaykit-knight"])
      cpSync(join(characters, id), join(root, "characters", id), { recursive: true });
    await runScript(join(characters, "../faults/make-fighter.py"), [join(root, "characters/fighter")], { blender });
    for (const id of Object.keys(PUBLIC_CHARACTERS)) {
      const names = id === "kaykit-knight" ? { exclude: OWN } : { include: HARDEST };
      writeFiles(root, { [`characters/${id}/character.yaml`]: JSON.stringify({ sources, names }) });
    }
    built = await clipwright("build");
  });
  afterAll(() => removeFolder(root));

  describe.each(Object.entries(PUBLIC_CHARACTERS))("on %s", (id, joints) => {
    test("is valid glTF, and raises no doubt but of a swimmer's feet, which drift as slowly as planted ones", async () => {
      const doubts = built.findings(id).filter(({ code }) => /retarget|bone-map|frame-rate/.test(code));
      expect(doubts.map(({ clip }) => clip)).toEqual(id === "kaykit-knight" ? ["Swim_Idle_Loop"] : []);
      expect(await gltfErrors(readPublished(join(root, "out"), id).glb)).toEqual([]);
    });

    test.each(Object.entries(PUBLIC_MOTION))("%s keeps its angles and its footing in three.js", async (file, known) => {
      const { glb, data } = readPublished(join(root, "out"), id);
      const source = { ...(await loadAnimated(join(motion, file))), ...known };
      source.clips = source.clips.filter(({ name }) => (known.clip ?? name) in data.clips);
      const errors = compareClips(source, { ...(await loadAnimated(glb)), joints, fps: data.fps });
      expect(errors.length).toBeGreaterThan(0);
      for (const { clip, angles, slide } of errors) {
        expect(percentile(angles, 0.5), clip).toBeLessThan(6);
        expect(percentile(angles, 0.95), clip).toBeLessThan(20);
        expect(slide, clip).toBeLessThan(0.01);
      }
    });
  });
});
