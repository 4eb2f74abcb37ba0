import type { JSX } from "preact";
import { SIDES } from "../../../format/body-data.js";
import { type ControllerData, DAMAGE_TIERS } from "../../../format/controller-data.js";
import { chosen } from "../model/choices.js";
import { hit, liveFrame } from "../model/live.js";
import { placeIn } from "./drag.js";
import { Slider } from "./slider.js";

const SIDE_DEGREES = { front: 0, left: 90, back: 180, right: -90 };
const NOTCH_DEGREES = 5;

export function Hits({ data }: { data: ControllerData }): JSX.Element {
  const strengths = data.body.hits?.strengths;
  const strength = chosen.hitStrength.value;
  const choose = (value: number): void => {
    chosen.hitStrength.value = value;
  };
  if (!strengths) {
    return (
      <section class="details">
        <h2>Hit</h2>
        <p class="quiet">To hit this character, give its controller hits in character.yaml.</p>
      </section>
    );
  }
  return (
    <section class="details hits">
      <h2>
        Hit <span class="quiet">from {chosen.hitDegrees.value}°</span>
      </h2>
      <Dial />
      <div class="tiers">
        {DAMAGE_TIERS.map((tier) => (
          <button
            type="button"
            key={tier}
            aria-pressed={strengths[tier] === strength}
            onClick={() => choose(strengths[tier])}
          >
            {tier}
          </button>
        ))}
      </div>
      <div class="strength">
        <span class="quiet">Strength</span>
        <Slider
          label="Strength"
          min={0}
          max={Math.max(2, ...Object.values(strengths))}
          step={0.05}
          value={strength}
          onSet={choose}
        />
        <b>{strength.toFixed(2)}</b>
      </div>
    </section>
  );
}

/** The character from above, facing up the screen, so that its left is on the left. */
function Dial(): JSX.Element {
  const { degrees = 0, weight = 0 } = liveFrame.value?.hit ?? {};
  return (
    <div class="dial">
      <svg
        viewBox="-50 -50 100 100"
        role="img"
        aria-label="Click to hit from that side"
        onPointerDown={(event) => {
          const [across, down] = placeIn(event);
          const clicked = (Math.atan2(0.5 - across, 0.5 - down) * 180) / Math.PI;
          if (event.buttons === 1) hit(Math.round(clicked / NOTCH_DEGREES) * NOTCH_DEGREES);
        }}
      >
        <circle class="face" r="49" />
        <circle class="notches" r="46.5" pathLength="24" />
        <path class="blow" d="M0 0L-19-45A49 49 0 0 1 19-45z" transform={`rotate(${-degrees})`} opacity={weight / 2} />
        <ellipse class="shoulders" cy="2" rx="17" ry="7" />
        <path class="head" d="M0-12L4.5-6A7.5 7.5 0 1 1-4.5-6z" />
        <path class="aim" d="M0-21L-5-32H5z" transform={`rotate(${-chosen.hitDegrees.value})`} />
      </svg>
      {SIDES.map((side) => (
        <button type="button" key={side} class={side} onClick={() => hit(SIDE_DEGREES[side])}>
          {side}
        </button>
      ))}
    </div>
  );
}
