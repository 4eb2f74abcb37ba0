import { openLibrary } from "clipwright/runtime";
import { loadCharacter } from "clipwright/three";
import { Duel, STEP_SECONDS } from "./duel.js";
import { listen } from "./keyboard.js";
import type { Knight } from "./knight.js";
import { showPanel } from "./panel.js";
import { PLANS } from "./rival.js";
import { dress, Stage } from "./stage.js";

// After a longer gap, as in a hidden tab, the game does not try to catch up.
const LONGEST_FRAME_SECONDS = 0.25;
const DISTANT_METRES = 6;

const library = await openLibrary(new URL("manifest.json", location.href));
const model = await loadCharacter(library, "knight");
const duel = new Duel(model.character);
const { hero, rival, salute } = duel;

const stage = new Stage(document.querySelector("canvas") as HTMLCanvasElement);
const views = [0xffffff, 0x9a8088].map((tint) => {
  const view = model.createInstance();
  dress(view.object, tint);
  stage.scene.add(view.object);
  return view;
});
const [heroView, rivalView] = views;
const viewOf = (knight: Knight) => (knight === hero ? heroView : rivalView);
duel.onBlow = (attacker, victim) => {
  const isClash = attacker.controller.body.connection("clash").status === "connected";
  stage.sparkAt(viewOf(victim).socket(isClash ? "blade" : "chest"));
};

function cycle({ controller, parameters }: Knight, name: "stance" | "skill", values: number[]): void {
  controller.set(parameters[name], values[(values.indexOf(controller.get(parameters[name])) + 1) % values.length]);
}

let restore = duel.save();
const nextOrders = listen({
  Digit1: () => cycle(hero, "stance", [0, 1]),
  Digit2: () => cycle(hero, "skill", [0, 0.5, 1]),
  Digit3: () => cycle(rival, "skill", [0, 0.5, 1]),
  Digit4: () => (duel.plan = PLANS[(PLANS.indexOf(duel.plan) + 1) % PLANS.length]),
  KeyT: () => salute.seek(0),
  KeyZ: () => (restore = duel.save()),
  KeyX: () => restore(),
});

let last = performance.now();
let owed = STEP_SECONDS;

function frame(now: number): void {
  const seconds = Math.min(Math.max(now - last, 0) / 1000, LONGEST_FRAME_SECONDS);
  last = now;
  for (owed += seconds; owed >= STEP_SECONDS; owed -= STEP_SECONDS) duel.step(nextOrders());

  for (const [index, { controller, place }] of duel.knights.entries())
    views[index].showActor(salute.finished ? controller : { pose: salute.actors[index].pose, place });
  stage.draw(seconds, heroView.object, rivalView.object, duel.closeUp);
  showPanel("hero", hero);
  showPanel("rival", rival, duel.plan);

  // These save poses, and change nothing in the game.
  rival.controller.visible = stage.sees(rivalView.object);
  rival.controller.poseEvery = duel.metresApart > DISTANT_METRES ? 2 : 1;
  requestAnimationFrame(frame);
}

frame(last);
