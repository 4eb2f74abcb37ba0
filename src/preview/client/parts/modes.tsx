import type { JSX } from "preact";
import { chosen } from "../model/choices.js";
import { controllerData, isLive } from "../model/live.js";

export function Modes(): JSX.Element | null {
  if (!controllerData.value) return null;
  return (
    <div class="group modes">
      {[false, true].map((runs) => (
        <button
          type="button"
          key={runs}
          title={runs ? "Run the controller, as a game does (M)" : "Look at one state or clip (M)"}
          aria-pressed={runs === isLive.value}
          onClick={() => {
            chosen.runsController.value = runs;
          }}
        >
          {runs ? "Controller" : "States"}
        </button>
      ))}
    </div>
  );
}
