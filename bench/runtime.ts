import { fileURLToPath } from "node:url";
import { AnimationMixer } from "three";
import { clipwright, printTable } from "./measure.js";
import { compiled, headStart, openModel, TICK_SECONDS, timeTicks } from "./ticks.js";

const CHARACTERS = 500;
const SHARE_OF_RUN = 0.35;
const BRAWLER = fileURLToPath(new URL("../characters/brawler", import.meta.url));

/** Many brawlers, each blending Walk with Run into its own three.js bones. */
export async function runtime(folder: string, blender: string): Promise<void> {
  await clipwright(folder, blender, ["build", BRAWLER, "--spec", "platform-fighter"]);
  const { Player } = await compiled<typeof import("../src/runtime/index.js")>("runtime");
  const { model } = await openModel(folder, "brawler");
  const { character } = model;

  const mixers = Array.from({ length: CHARACTERS }, (_, index) => {
    const mixer = new AnimationMixer(model.createModel());
    for (const clip of model.clips.filter(({ name }) => name === "Walk" || name === "Run")) {
      mixer
        .clipAction(clip)
        .setEffectiveWeight(clip.name === "Run" ? SHARE_OF_RUN : 1 - SHARE_OF_RUN)
        .play();
    }
    return mixer.update(headStart(index));
  });
  const ours = Array.from({ length: CHARACTERS }, (_, index) => {
    const instance = model.createInstance({ defaultState: "Walk" });
    const running = new Player(character, { defaultState: "Run" });
    for (const player of [instance.player, running]) player.advance(headStart(index));
    return { instance, running };
  });
  const [pose, other] = [character.createPose(), character.createPose()];

  const ticks = {
    AnimationMixer(): void {
      for (let index = 0; index < CHARACTERS; index++) mixers[index].update(TICK_SECONDS);
    },
    Clipwright(): void {
      for (let index = 0; index < CHARACTERS; index++) {
        const { instance, running } = ours[index];
        instance.player.advance(TICK_SECONDS);
        running.advance(TICK_SECONDS);
        instance.player.samplePose(pose);
        running.samplePose(other);
        character.blend(pose, other, SHARE_OF_RUN);
        instance.show(pose);
      }
    },
  };

  const results = timeTicks(ticks);
  printTable(`${CHARACTERS} characters that each blend two clips`, [
    ["", "A tick, median", "Against AnimationMixer", "Allocated in a tick, median"],
    ...results.map(({ name, ms, bytes }) => [
      name,
      `${ms.toFixed(2)} ms`,
      `${(results[0].ms / ms).toFixed(1)}×`,
      `${bytes} bytes`,
    ]),
  ]);
}
