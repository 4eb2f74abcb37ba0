import type { JSX } from "preact";
import { Level } from "../../../format/preview-comparisons.js";
import { waitingText } from "../model/answers.js";
import { clipHeat, frameHeat, whyNoHeat } from "../model/heat.js";
import { HEAT_STOPS } from "../model/heat-colours.js";
import { moment, moments } from "../model/showing.js";
import { goTo } from "../model/transport.js";

const TENFOLDS = [-1, 0, 1, 2];
const GRADIENT = `linear-gradient(to right, ${HEAT_STOPS.map(({ level, colour }) => `${colour} ${placeOf(level)}`)})`;

export function HeatLegend(): JSX.Element {
  const heat = clipHeat.value;
  if (!heat) return <p class="heat-note">{whyNoHeat.value ?? waitingText("Measuring the skin against Blender's")}</p>;
  const { toleranceMetres, worst, measured, frameCount } = heat;
  return (
    <div class="heat">
      <div class="heat-scale" style={{ backgroundImage: GRADIENT }}>
        {TENFOLDS.map((power) => (
          <span
            key={power}
            class={power === 0 ? "tolerance" : undefined}
            style={{ left: placeOf(Level.tolerance + power * Level.perTenfold) }}
          >
            {`${Number((toleranceMetres * 1000 * 10 ** power).toPrecision(3))} mm`}
            {power === 0 && <small>tolerance</small>}
          </span>
        ))}
      </div>
      <div>
        <FrameFigure />
        {worst && (
          <p class="heat-worst">
            {measured < frameCount ? `Worst in ${measured} of ${frameCount} frames so far` : "Worst in the clip"}:{" "}
            <b>{millimetres(worst.metres)}</b> in {worst.mesh} near {worst.bone}, on{" "}
            <button type="button" title="Go to that frame" onClick={() => goToClipFrame(worst.frame)}>
              {`frame ${worst.frame}`}
            </button>
          </p>
        )}
      </div>
    </div>
  );
}

function FrameFigure(): JSX.Element {
  if (!frameHeat.value) return <p class="heat-frame">{waitingText("Measuring this frame")}</p>;
  const { frame, meshes } = frameHeat.value;
  const remeshed = meshes.filter(({ metres }) => metres === null).map(({ name }) => name);
  const found = meshes.flatMap(({ metres }) => metres ?? []);
  return (
    <p class="heat-frame">
      Clip frame {frame}: {found.length > 0 && <b>{millimetres(Math.max(...found))}</b>}
      {remeshed.length > 0 && ` (Blender has other vertices here for ${remeshed.join(", ")})`}
    </p>
  );
}

/** A state may skip the frame, and none shows a loop's closing frame. */
function goToClipFrame(frame: number): void {
  const gaps = moments.value.map(({ clip, clipFrame }) =>
    clip === moment.value?.clip ? Math.abs(clipFrame - frame) : Number.POSITIVE_INFINITY,
  );
  goTo(gaps.indexOf(Math.min(...gaps)));
}

function placeOf(level: number): string {
  return `${(100 * (level - Level.least)) / (Level.most - Level.least)}%`;
}

/** It rounds as findings do. */
function millimetres(metres: number): string {
  const value = metres * 1000;
  return `${value.toFixed(value < 1 ? 2 : value < 10 ? 1 : 0)} mm`;
}
