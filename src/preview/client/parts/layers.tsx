import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import type { ControllerData, LayerData } from "../../../format/controller-data.js";
import { live, liveFrame, withSession } from "../model/live.js";
import { clipsOf } from "../model/ranges.js";
import type { LiveFrame } from "../model/session.js";
import { goTo } from "../model/transport.js";
import { onDrag } from "./drag.js";
import { releaseFocus } from "./keys.js";
import { runsOf, span } from "./runs.js";
import { Slider } from "./slider.js";
import { windowColour } from "./window-colour.js";

const FADE_SECONDS = 0.15;

/** A row for each layer, with its current state beside its history for the last few seconds. */
export function Layers({ data }: { data: ControllerData }): JSX.Element {
  return (
    <div class="layers">
      <table>
        <thead>
          <tr>
            <th>Layer</th>
            <th>State</th>
            <th>Factor</th>
            <th>Weight</th>
          </tr>
        </thead>
        <tbody>
          {data.layers.map((layer, index) => (
            <LayerRow key={layer.name} layer={layer} index={index} />
          ))}
          {data.body.hits && <HitRow />}
        </tbody>
      </table>
      <History data={data} />
    </div>
  );
}

function LayerRow({
  layer: { name, states, additive, mask },
  index,
}: {
  layer: LayerData;
  index: number;
}): JSX.Element {
  const state = useComputed(() => liveFrame.value?.layers.find((own) => own.name === name)?.state).value;
  const factor = useComputed(() => liveFrame.value?.layers.find((own) => own.name === name)?.factor ?? 1).value;
  const weight = useComputed(() => liveFrame.value?.layers.find((own) => own.name === name)?.weight.toFixed(2));
  const setFactor = (value: number): void =>
    withSession((session) =>
      session.change(({ layers }) => {
        layers[index].factor = value;
      }),
    );
  return (
    <tr>
      <th title={[name, additive ? "additive" : "override", mask && `mask ${mask}`].filter(Boolean).join(", ")}>
        {name}
      </th>
      <td>
        <select
          aria-label={`State of ${name}`}
          value={state}
          onChange={(event) => {
            const wanted = event.currentTarget.value;
            withSession((session) => session.change(({ layers }) => layers[index].play(wanted, FADE_SECONDS)));
            releaseFocus(event);
          }}
        >
          {states.map((own) => (
            <option key={own.name} value={own.name}>
              {own.name}
            </option>
          ))}
        </select>
      </td>
      <td>
        <Slider label={`Factor of ${name}`} min={0} max={1} step={0.05} value={factor} onSet={setFactor} />
      </td>
      <td class="weight">{weight}</td>
    </tr>
  );
}

function HitRow(): JSX.Element {
  return (
    <tr>
      <th colSpan={3} class="quiet">
        Hit reaction
      </th>
      <td class="weight">{liveFrame.value?.hit.weight.toFixed(2)}</td>
    </tr>
  );
}

function History({ data }: { data: ControllerData }): JSX.Element | null {
  if (!live.value) return null;
  const { frames, position, capacity } = live.value;
  const runsBy = (nameOf: (frame: LiveFrame) => string | undefined) =>
    runsOf(frames, (now, before) => nameOf(now) === nameOf(before)).flatMap((run) => {
      const name = nameOf(run.first);
      return name === undefined ? [] : [{ name, start: run.start, place: span(run.start, run.count) }];
    });
  const graph = (weightOf: (frame: LiveFrame) => number, top = 1) => (
    <svg viewBox={`0 ${-top} ${capacity} ${top}`} preserveAspectRatio="none" aria-hidden="true">
      <path d={`M0 0${frames.map((frame) => `V${-weightOf(frame).toFixed(2)}h1`).join("")}V0`} />
    </svg>
  );
  return (
    <div class="track" style={{ "--frames": capacity }} {...onDrag((across) => goTo(Math.floor(across * capacity)))}>
      <div class="lane events">
        {frames.map(
          ({ number, events }, at) =>
            events.length > 0 && <span key={number} title={events.join(", ")} style={span(at)} />,
        )}
      </div>
      {data.layers.map(({ name, states }, index) => (
        <div key={name} class="lane history">
          {graph(({ layers }) => layers[index].weight)}
          {runsBy(({ layers }) => layers[index].state).map((run) => (
            <span
              key={run.start}
              class={isEmpty(states, run.name) ? "state empty" : "state"}
              title={run.name}
              style={run.place}
            >
              {run.name}
            </span>
          ))}
          {runsBy(({ layers }) => layers[index].window).map((run) => (
            <span
              key={-1 - run.start}
              class="window"
              title={run.name}
              style={{ ...run.place, backgroundColor: windowColour(run.name) }}
            />
          ))}
        </div>
      ))}
      {data.body.hits && (
        <div class="lane history blows">
          {graph(({ hit }) => hit.weight, Math.max(1, ...frames.map(({ hit }) => hit.weight)))}
        </div>
      )}
      <span class="playhead" style={span(position)} />
    </div>
  );
}

/** Whether the state has no clips. The layers below show through such a state, whatever the layer's weight. */
function isEmpty(states: LayerData["states"], state: string): boolean {
  return states.some(({ name, motion }) => name === state && clipsOf(motion).length === 0);
}
