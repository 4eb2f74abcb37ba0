import { openLibrary } from "clipwright/runtime";
import { loadCharacter } from "clipwright/three";
import type { Brawler } from "./game/brawler.js";
import { FRAME_SECONDS } from "./game/movement.js";
import { Netplay } from "./net/netplay.js";
import { listen } from "./view/keyboard.js";
import { bindSettings, showPanels } from "./view/panels.js";
import { Screen } from "./view/screen.js";

// After a longer gap, as in a hidden tab, the game does not try to catch up.
const LONGEST_GAP_SECONDS = 0.25;

const library = await openLibrary<{ brawler: Brawler }>(new URL("manifest.json", location.href));
const model = await loadCharacter(library, "brawler");
const settings = bindSettings();
const netplay = new Netplay(model.character, settings, Math.random);
const screens = [...document.querySelectorAll("canvas")].map((canvas) => new Screen(canvas, model));
const nextInputs = listen();

let last = performance.now();
let owed = 0;

function frame(now: number): void {
  const seconds = Math.min(Math.max(now - last, 0) / 1000, LONGEST_GAP_SECONDS);
  last = now;
  for (owed += seconds; owed >= FRAME_SECONDS; owed -= FRAME_SECONDS) netplay.step(nextInputs());

  for (const [side, { match }] of netplay.peers.entries()) screens[side].draw(match, seconds, settings.showsBoxes);
  showPanels(netplay);
  requestAnimationFrame(frame);
}

frame(last);
