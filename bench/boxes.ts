import { fileURLToPath } from "node:url";
import { AnimationMixer, type Object3D, PropertyBinding, Vector3 } from "three";
import type { Box } from "../src/runtime/index.js";
import { clipwright, printTable } from "./measure.js";
import { compiled, openModel, TICK_SECONDS, timeTicks } from "./ticks.js";

const CHARACTERS = 500;
const BRAWLER = fileURLToPath(new URL("../characters/brawler", import.meta.url));
const STATE = "Run";

/** Where a running brawler's hurtboxes are, and whether a fist touches them. */
export async function boxes(folder: string, blender: string): Promise<void> {
  await clipwright(folder, blender, ["build", BRAWLER, "--spec", "platform-fighter"]);
  const { BoxBuffer, findHit, Player } = await compiled<typeof import("../src/runtime/index.js")>("runtime");
  const { model } = await openModel(folder, "brawler");
  const { character } = model;
  const firstBoxes = character.hurtboxesAt(STATE, 1);

  const skeletons = Array.from({ length: CHARACTERS }, (_, index) => {
    const root = model.createModel();
    const mixer = new AnimationMixer(root);
    for (const clip of model.clips.filter(({ name }) => name === STATE)) mixer.clipAction(clip).play();
    mixer.update(0);
    const ends = firstBoxes.flatMap((box) => endsOnBone(root, box));
    return { root, ends, mixer: mixer.update(index * TICK_SECONDS) };
  });
  const players = Array.from({ length: CHARACTERS }, (_, index) => {
    const player = new Player(character, { defaultState: STATE });
    player.step(index);
    return player;
  });

  const buffer = new BoxBuffer();
  const fist = character.hitboxesAt("ForwardTilt", 9);
  const targets = players.map((player) => player.hurtboxes());
  // The fist misses, so it is tested against every hurtbox.
  const attacker = { x: 0, y: 0, z: 0.05, facing: 1, last: { x: 0, y: 0, z: -0.02, facing: 1 } };
  const victim = { x: 0, y: 0, z: 1.75, facing: -1 };
  let hits = 0;

  const results = timeTicks({
    "AnimationMixer, and the bones' world matrices"(): void {
      for (let index = 0; index < CHARACTERS; index++) {
        const { root, ends, mixer } = skeletons[index];
        mixer.update(TICK_SECONDS);
        root.updateMatrixWorld();
        for (let k = 0; k < ends.length; k++) ends[k].world.copy(ends[k].local).applyMatrix4(ends[k].bone.matrixWorld);
      }
    },
    "step, and hurtboxes with a buffer"(): void {
      for (let index = 0; index < CHARACTERS; index++) {
        players[index].step();
        players[index].hurtboxes(buffer);
      }
    },
    "findHit, for a hitbox that misses them all"(): void {
      for (let index = 0; index < CHARACTERS; index++) if (findHit(fist, attacker, targets[index], victim)) hits++;
    },
  });
  if (fist.length !== 1 || hits > 0) throw new Error("The benchmark needs one hitbox that misses. Move the victim.");

  printTable(`One query of ${firstBoxes.length} hurtboxes`, [
    ["", "Median", "Against AnimationMixer", "Allocated"],
    ...results.map(({ name, ms, bytes }) => [
      name,
      `${((ms * 1000) / CHARACTERS).toFixed(2)} µs`,
      `${(results[0].ms / ms).toFixed(1)}×`,
      `${(bytes / CHARACTERS).toFixed(1)} bytes`,
    ]),
  ]);
}

/** A box's two ends in the space of its bone. The model must be in the pose that the box is from. */
function endsOnBone(root: Object3D, { name, from, to }: Box) {
  const bone = root.getObjectByName(name === "body" ? "hips" : PropertyBinding.sanitizeNodeName(name));
  if (!bone) throw new Error(`The hurtbox ${name} is not named after a bone.`);
  return [from, to].map((end) => ({ bone, local: bone.worldToLocal(new Vector3(...end)), world: new Vector3() }));
}
