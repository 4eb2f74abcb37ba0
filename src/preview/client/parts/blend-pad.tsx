import type { JSX } from "preact";
import { blendWeights } from "../../../controller/machine/blend-weights.js";
import type { ControllerData, TreeData } from "../../../format/controller-data.js";
import { liveFrame, withSession } from "../model/live.js";
import { clipsOf, type Range } from "../model/ranges.js";
import { onDrag } from "./drag.js";

// These are shares of the pad's size.
const MARGIN = 0.1;
const SNAP = 0.035;

interface Props {
  data: ControllerData;
  tree: TreeData;
  ranges: Range[];
}

/**
 * A pad that sets two parameters at once, and shows the motions of their blend. A motion's disc grows with its weight.
 */
export function BlendPad({ data, tree: { blend, by, points, motions }, ranges }: Props): JSX.Element {
  const now = by.map((index) => liveFrame.value?.parameters[index] ?? { value: 0, wanted: 0 });
  const weights = new Float64Array(points.length);
  const values = now.map(({ value }) => value);
  if (blend !== "choice") blendWeights(blend, points, values, weights);
  const sharesOf = (point: number[]): number[] =>
    ranges.map(({ min, max }, axis) => MARGIN + ((1 - 2 * MARGIN) * (point[axis] - min)) / (max - min));
  const at = (point: number[]) => {
    const [x, y] = sharesOf(point);
    return { "--x": x, "--y": 1 - y };
  };
  const drag = (across: number, down: number): void => {
    const shares = [across, 1 - down];
    const near = points.find((point) => Math.hypot(...sharesOf(point).map((own, axis) => own - shares[axis])) < SNAP);
    withSession((session) => {
      for (const [axis, { min, max }] of ranges.entries()) {
        const free = min + (max - min) * Math.max(0, Math.min(1, (shares[axis] - MARGIN) / (1 - 2 * MARGIN)));
        const digits = data.parameters[by[axis]].type === "int" ? 0 : 2;
        session.set(by[axis], Number((near?.[axis] ?? free).toFixed(digits)));
      }
    });
  };
  const lead = weights.indexOf(Math.max(...weights));
  return (
    <figure>
      <div class="pad" style={at([0, 0])} {...onDrag(drag)}>
        <span class="axis up">{data.parameters[by[1]].name} ↑</span>
        <span class="axis across">{data.parameters[by[0]].name} →</span>
        {points.map((point, index) => (
          <i
            key={index}
            title={`${clipsOf(motions[index]).join(", ")} at ${point.join(", ")}`}
            style={{ ...at(point), "--weight": weights[index] }}
          />
        ))}
        <b style={at(now.map(({ wanted }) => wanted))} />
      </div>
      <figcaption>
        <span class="name">{clipsOf(motions[lead]).join(", ")}</span> {Math.round(weights[lead] * 100)}%
      </figcaption>
    </figure>
  );
}
