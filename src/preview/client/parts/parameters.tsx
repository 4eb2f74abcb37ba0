import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import { damageTier } from "../../../controller/damage-tier.js";
import type { ControllerData } from "../../../format/controller-data.js";
import { liveFrame, withSession } from "../model/live.js";
import { paceFollowsPad, paceOf, setParameters } from "../model/pace.js";
import { usesOf } from "../model/parameter-uses.js";
import { planesOf, rangeOf } from "../model/ranges.js";
import { BlendPad } from "./blend-pad.js";
import { releaseFocus } from "./keys.js";
import { Slider } from "./slider.js";
import { Toggle } from "./toggle.js";

const MOST_BUTTONS = 6;

interface Props {
  data: ControllerData;
  index: number;
}

export function Parameters({ data }: { data: ControllerData }): JSX.Element {
  const ofTypes = (...types: string[]): number[] =>
    data.parameters.flatMap(({ type }, index) => (types.includes(type) ? index : []));
  const switches = (type: string, heading: string) =>
    ofTypes(type).length > 0 && (
      <section>
        <h3>{heading}</h3>
        <div class={`switches ${type}`}>
          {ofTypes(type).map((index) => (
            <Switch key={index} data={data} index={index} />
          ))}
        </div>
      </section>
    );
  return (
    <div class="parameters">
      {planesOf(data).map((tree) => (
        <BlendPad key={tree.by.join()} data={data} tree={tree} />
      ))}
      {ofTypes("float", "int").map((index) => (
        <Quantity key={index} data={data} index={index} />
      ))}
      {switches("bool", "On or off")}
      {switches("trigger", "Triggers")}
      {data.parameters.length === 0 && <p class="quiet">This controller has no parameters.</p>}
    </div>
  );
}

function Quantity({ data, index }: Props): JSX.Element {
  const { name, type } = data.parameters[index];
  // This keeps the field from being drawn again on every frame, which would undo what is being typed.
  const wanted = useComputed(() => liveFrame.value?.parameters[index]?.wanted ?? 0).value;
  const { min, max } = rangeOf(data, index);
  const set = (value: number): void => setParameters(data, [[index, value]]);
  // A pad shows what its own parameters do.
  const uses = planesOf(data).some(({ by }) => by.includes(index)) ? [] : usesOf(data, index);
  const tier = data.damageTiers?.parameter === index && damageTier(data.damageTiers.thresholds, wanted);
  return (
    <div class="quantity">
      <span class="name">{name}</span>
      <span class="detail">{tier}</span>
      <input
        type="number"
        aria-label={`${name}, as a number`}
        step={type === "int" ? 1 : "any"}
        value={wanted}
        onChange={(event) => {
          const field = event.currentTarget;
          if (field.value !== "" && field.validity.valid) set(field.valueAsNumber);
          else field.valueAsNumber = wanted;
          releaseFocus(event);
        }}
      />
      {type === "int" && max - min < MOST_BUTTONS ? (
        <div class="group choices">
          {Array.from({ length: max - min + 1 }, (_, step) => min + step).map((value) => (
            <button
              type="button"
              key={value}
              aria-label={`${name} ${value}`}
              aria-pressed={value === wanted}
              onClick={() => set(value)}
            >
              {value}
            </button>
          ))}
        </div>
      ) : (
        <Slider label={name} min={min} max={max} step={type === "int" ? 1 : 0.01} value={wanted} onSet={set} />
      )}
      <p class="uses">
        {paceOf(data)?.index === index && (
          <Toggle flag={paceFollowsPad} label="Follow the pad" hint={`A game has to set ${name} itself`} />
        )}
        {uses.length > 0 && `Drives: ${uses.join(", ")}.`}
      </p>
    </div>
  );
}

/** A trigger stays lit until it is used. */
function Switch({ data, index }: Props): JSX.Element {
  const isOn = useComputed(() => liveFrame.value?.parameters[index]?.value === 1).value;
  return (
    <button type="button" aria-pressed={isOn} onClick={() => withSession((session) => session.set(index, +!isOn))}>
      {data.parameters[index].name}
    </button>
  );
}
