import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { blendWeights } from "../../../controller/machine/blend-weights.js";
import type { ControllerData, TreeData } from "../../../format/controller-data.js";
import { liveFrame } from "../model/live.js";
import { setParameters } from "../model/pace.js";
import { type PadAxis, padAxes } from "../model/pad-axes.js";
import { clipsOf } from "../model/ranges.js";
import { character } from "../model/showing.js";
import { onDrag } from "./drag.js";

// These are shares of the pad's size.
const MARGIN = 0.1;
const SNAP = 0.035;

/**
 * A pad that sets two parameters at once, and shows the motions of their blend. A motion's disc grows with its weight.
 */
export function BlendPad({ data, tree }: { data: ControllerData; tree: TreeData }): JSX.Element {
  const { blend, by, points, motions } = tree;
  const now = by.map((index) => liveFrame.value?.parameters[index] ?? { value: 0, wanted: 0 });
  const weights = new Float64Array(points.length);
  const values = now.map(({ value }) => value);
  if (blend !== "choice") blendWeights(blend, points, values, weights);
  const clips = character.value?.data.clips;
  const axes = useMemo(() => padAxes(data, tree, clips ?? {}), [data, tree, clips]);
  const [across, up] = axes;
  const sharesOf = (point: number[]): number[] =>
    axes.map(({ axis, from, to }) => MARGIN + ((1 - 2 * MARGIN) * (point[axis] - from)) / (to - from));
  const at = (point: number[]) => {
    const [x, y] = sharesOf(point);
    return { "--x": x, "--y": 1 - y };
  };
  const drag = (right: number, down: number): void => {
    const shares = [right, 1 - down];
    const near = points.find((point) => Math.hypot(...sharesOf(point).map((own, way) => own - shares[way])) < SNAP);
    const settings = axes.map(({ axis, from, to }, way): [number, number] => {
      const free = from + (to - from) * Math.max(0, Math.min(1, (shares[way] - MARGIN) / (1 - 2 * MARGIN)));
      const digits = data.parameters[by[axis]].type === "int" ? 0 : 2;
      return [by[axis], Number((near?.[axis] ?? free).toFixed(digits))];
    });
    setParameters(data, settings);
  };
  const nameOf = ({ axis }: PadAxis): string => data.parameters[by[axis]].name;
  const lead = weights.indexOf(Math.max(...weights));
  return (
    <figure>
      <div class="pad" style={at([0, 0])} {...onDrag(drag)}>
        <span class="axis up">{`${nameOf(up)} ${up.to > up.from ? "↑" : "↓"}`}</span>
        <span class="axis across">{across.to > across.from ? `${nameOf(across)} →` : `← ${nameOf(across)}`}</span>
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
