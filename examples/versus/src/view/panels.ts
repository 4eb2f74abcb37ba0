/** The page's controls and readouts. */

import { FRAME_SECONDS } from "../game/movement.js";
import type { Conditions } from "../net/link.js";
import type { Netplay } from "../net/netplay.js";

export interface Settings extends Conditions {
  showsBoxes: boolean;
}

/** Returns settings that follow the page's controls. */
export function bindSettings(): Readonly<Settings> {
  const settings = { lag: 0, jitter: 0, showsBoxes: false };
  const control = (id: string) => document.getElementById(id) as HTMLInputElement;
  const read = (): void => {
    settings.showsBoxes = control("boxes").checked;
    for (const name of ["lag", "jitter"] as const) {
      settings[name] = control(name).valueAsNumber;
      write(`output[for=${name}]`, `${Math.round(settings[name] * FRAME_SECONDS * 1000)} ms`);
    }
  };
  addEventListener("input", read);
  read();
  return settings;
}

export function showPanels({ peers, sync }: Netplay): void {
  for (const [copy, { match, frame, confirmedFrame, rollbacks, lastRollbackFrames }] of peers.entries()) {
    const screen = `#screen${copy + 1}`;
    write(`${screen} .rollbacks`, `rollbacks ${rollbacks} · last ${lastRollbackFrames} frames`);
    write(`${screen} .predicted`, `predicting ${frame - confirmedFrame}`);
    for (const [side, { body, player }] of match.fighters.entries()) {
      write(`${screen} .p${side + 1} .damage`, `${body.damage}%`);
      write(`${screen} .p${side + 1} .state`, `${player.state} · falls ${body.falls}`);
    }
  }
  const agrees = sync.desyncFrame === undefined;
  write("#sync", agrees ? `In sync to frame ${sync.agreedFrame}` : `Desync on frame ${sync.desyncFrame}`);
  document.body.classList.toggle("desync", !agrees);
}

function write(selector: string, text: string): void {
  const element = document.querySelector(selector) as HTMLElement;
  if (element.textContent !== text) element.textContent = text;
}
