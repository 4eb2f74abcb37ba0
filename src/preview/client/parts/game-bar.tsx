import type { JSX } from "preact";
import { hasBoxes } from "../model/combat.js";
import { isLive } from "../model/live.js";
import { opponentId } from "../model/opponent.js";
import { character } from "../model/showing.js";
import { ExchangeReport } from "./exchange-report.js";
import { hasLooks, LookMenus } from "./look-menus.js";
import { OpponentControls, OpponentMenu } from "./opponent-controls.js";

/** The choices that a game would make: who the character faces, and how it looks. */
export function GameBar(): JSX.Element | null {
  const data = character.value?.data;
  const canSpar = opponentId.value !== undefined || (hasBoxes.value && !isLive.value);
  if (!data || !(canSpar || hasLooks(data))) return null;
  return (
    <section class="game-bar" aria-label="Opponent and looks">
      <div class="game-choices">
        {canSpar && <OpponentMenu />}
        <OpponentControls />
        <LookMenus data={data} />
      </div>
      <ExchangeReport />
    </section>
  );
}
