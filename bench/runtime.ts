import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getHeapSpaceStatistics } from "node:v8";
import { AnimationMixer } from "three";
import { withoutTextures } from "../test/support/against-mixer.js";
import { clipwright, percentile, printTable } from "./measure.js";

const CHARACTERS = 500;
const TICK_SECONDS = 1 / 60;
const WARM_TICKS = 300;
const TIMED_TICKS = 600;
const SHARE_OF_RUN = 0.35;
const BRAWLER = fileURLToPath(new URL("../characters/brawler", import.meta.url));

/** Many brawlers, each blending Walk with Run into its own three.js bones. */
export async function runtime(folder: string, blender: string): Promise<void> {
  await clipwright(folder, blender, ["build", BRAWLER, "--spec", "platform-fighter"]);
  // The compiled package, as a game has it.
  const { openLibrary, Player }: typeof import("../src/runtime/index.js") = await import(
    new URL("../dist/runtime/index.js", import.meta.url).href
  );
  const { loadCharacter }: typeof import("../src/three/index.js") = await import(
    new URL("../dist/three/index.js", import.meta.url).href
  );
  const library = await openLibrary((path) => readFile(join(folder, "out", path)));
  const model = await loadCharacter(library, "brawler", { configureLoader: withoutTextures });
  const { character } = model;
  const headStart = (index: number): number => index * 0.0137;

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

  // The two take turns, so that a slow spell of the machine falls on both.
  const results = Object.entries(ticks).map(([name, tick]) => ({
    name,
    tick,
    ms: [] as number[],
    bytes: [] as number[],
  }));
  for (let round = 0; round < WARM_TICKS + TIMED_TICKS; round++) {
    for (const { tick, ms, bytes } of results) {
      const start = performance.now();
      tick();
      if (round < WARM_TICKS) continue;
      ms.push(performance.now() - start);
      bytes.push(allocatedBy(tick) - allocatedBy(() => {}));
    }
  }
  const peer = percentile(results[0].ms, 0.5);
  printTable(`${CHARACTERS} characters that each blend two clips`, [
    ["", "A tick, median", "Against AnimationMixer", "Allocated in a tick, median"],
    ...results.map(({ name, ms, bytes }) => {
      const median = percentile(ms, 0.5);
      return [name, `${median.toFixed(2)} ms`, `${(peer / median).toFixed(1)}×`, `${percentile(bytes, 0.5)} bytes`];
    }),
  ]);
}

/** The growth of the space that new objects go to. Asking adds some of its own, so compare with doing nothing. */
function allocatedBy(work: () => void): number {
  const used = (): number =>
    getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")?.space_used_size ?? 0;
  const before = used();
  work();
  return used() - before;
}
