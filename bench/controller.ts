import { fileURLToPath } from "node:url";
import { AnimationMixer } from "three";
import type { Character } from "../src/runtime/index.js";
import { clipwright, printTable } from "./measure.js";
import { compiled, headStart, openModel, TICK_SECONDS, timeTicks } from "./ticks.js";

const CHARACTERS = 200;
const KNIGHT = fileURLToPath(new URL("../examples/duel/characters/knight", import.meta.url));
// Halfway from the walk to the run.
const METRES_A_SECOND = 2.4;
const TICKS_BETWEEN_HITS = 30;
const SLOPE = 0.2;

/** The clips that a knight plays here, with their weights. The mixer has no masks, states or IK. */
const LAYERED = { WalkForward: 0.5, RunForward: 0.5, Stab: 1, Lean: 0.5 };
const STRUCK = { ...LAYERED, HitFront: 0.5, HitLeft: 0.5 };

/** Many knights that stab as they run, in pairs, one behind the other. */
export async function controller(folder: string, blender: string): Promise<void> {
  await clipwright(folder, blender, ["build", KNIGHT]);
  const { Controller } = await compiled<typeof import("../src/controller/index.js")>("controller");
  const { open, model } = await openModel(folder, "knight");
  const crowd = <Item>(make: (index: number) => Item) => Array.from({ length: CHARACTERS }, (_, index) => make(index));

  const mixing = (weights: Record<string, number>) => {
    const mixers = crowd((index) => {
      const mixer = new AnimationMixer(model.createModel());
      for (const clip of model.clips.filter(({ name }) => name in weights))
        mixer.clipAction(clip).setEffectiveWeight(weights[clip.name]).play();
      return mixer.update(headStart(index));
    });
    return () => {
      for (let index = 0; index < CHARACTERS; index++) mixers[index].update(TICK_SECONDS);
    };
  };

  const running = (character: Character) => {
    const knights = crowd((index) => {
      const knight = new Controller(character);
      for (const name of ["forward", "speed"]) knight.set(knight.parameter(name), METRES_A_SECOND);
      knight.update(1);
      knight.set(knight.parameter("stab"), true);
      knight.update(headStart(index));
      knight.place.z = (index % 2) * 1.3;
      return knight;
    });
    const stab = knights[0].parameter("stab");
    const update = () => {
      for (let index = 0; index < CHARACTERS; index++) {
        knights[index].set(stab, true);
        knights[index].update(TICK_SECONDS);
      }
    };
    return { knights, update };
  };

  const showing = ({ knights }: ReturnType<typeof running>) => {
    const instances = crowd(() => model.createInstance());
    return () => {
      for (let index = 0; index < CHARACTERS; index++) instances[index].showActor(knights[index]);
    };
  };

  const states = running(await (await open()).loadFrameData("knight"));
  const [layers, full] = [running(model.character), running(model.character)];
  const [showLayers, showFull] = [showing(layers), showing(full)];
  const normalY = 1 / Math.hypot(1, SLOPE);
  for (const { body } of full.knights) {
    body.ground = (point, normal) => {
      point.y = SLOPE * point.x;
      normal.x = -SLOPE * normalY;
      normal.y = normalY;
      normal.z = 0;
    };
  }
  const shields = full.knights.map(({ body }) => body.reach("block"));
  const target = { x: 0.5, y: 1.1, z: 0.5 };
  let tick = 0;

  const [statesOnly, layered, layeredPeer, stack, stackPeer] = timeTicks({
    "States and root motion, as on a server": states.update,
    "Layers, into three.js bones"() {
      layers.update();
      showLayers();
    },
    "AnimationMixer, those 4 clips": mixing(LAYERED),
    "Layers, hits, feet, look-at, reach and connections"() {
      tick++;
      for (let index = 0; index < CHARACTERS; index++) {
        const { body, place } = full.knights[index];
        if ((tick + index) % TICKS_BETWEEN_HITS === 0) body.hit(45);
        target.z = place.z + 2;
        body.lookAt(target);
        shields[index].aim(target);
      }
      full.update();
      for (let index = 0; index < CHARACTERS; index += 2) full.knights[index].body.meet(full.knights[index + 1].body);
      showFull();
    },
    "AnimationMixer, those 6 clips": mixing(STRUCK),
  });

  const rows = [
    [statesOnly, layeredPeer],
    [layered, layeredPeer],
    [layeredPeer, layeredPeer],
    [stack, stackPeer],
    [stackPeer, stackPeer],
  ];
  printTable(`${CHARACTERS} knights that stab as they run`, [
    ["", "A character's tick, median", "Against AnimationMixer", "Allocated in it, median"],
    ...rows.map(([{ name, ms, bytes }, peer]) => [
      name,
      `${((ms * 1000) / CHARACTERS).toFixed(1)} µs`,
      `${(peer.ms / ms).toFixed(1)}×`,
      `${Math.round(bytes / CHARACTERS)} bytes`,
    ]),
  ]);
}
