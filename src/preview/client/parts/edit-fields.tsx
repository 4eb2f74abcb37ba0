import type { JSX } from "preact";
import type { GameData } from "../../../format/combat-data.js";
import type { Point } from "../../../format/tuning.js";
import { hitboxLanes } from "../model/combat.js";
import { type TunedHitbox, toMillimetre, tunedHitboxes } from "../model/hitbox-tuning.js";
import { ownValue } from "../model/own-value.js";
import { character, stateName } from "../model/showing.js";
import { commit, isEditing, refusal } from "../model/tuning.js";

const AXES = ["X", "Y", "Z"];

/** The shown state's clip, and the numbers and data of the hitboxes on its frame. */
export function EditFields(): JSX.Element | null {
  const [data, name = ""] = [character.value?.data, stateName.value];
  const state = ownValue(data?.states, name);
  if (!isEditing.value || !data || !state || state.play === "none") return null;
  return (
    <section class="edit-fields">
      <label>
        Clip
        <select
          value={state.clip ?? ""}
          onChange={({ currentTarget }) => commit({ edit: { kind: "clip", state: name, clip: currentTarget.value } })}
        >
          {state.clip === null && <option value="">None yet</option>}
          {Object.keys(data.clips).map((clip) => (
            <option key={clip} value={clip}>
              {clip}
            </option>
          ))}
        </select>
      </label>
      {tunedHitboxes.value.map((hitbox) => (
        <HitboxFields key={hitbox.box.name} hitbox={hitbox} />
      ))}
      {tunedHitboxes.value.length === 0 && hitboxLanes.value.length > 0 && (
        <p class="quiet">Pause on a hitbox's frame to edit it.</p>
      )}
    </section>
  );
}

function HitboxFields({ hitbox: { box, anchor, change } }: { hitbox: TunedHitbox }): JSX.Element {
  const setData = (text: string): void => {
    const data = parseData(text);
    if (data !== undefined) commit(change({ data }));
  };
  const dataText = box.data === undefined ? "" : JSON.stringify(box.data, null, 1).replace(/\s*\n\s*/g, " ");
  return (
    <fieldset>
      <legend>
        {box.name} <span class="quiet">{anchor ? `on ${anchor.bone}` : "placed in Blender"}</span>
      </legend>
      {anchor?.offset.map((value, axis) => (
        <Metres
          key={AXES[axis]}
          label={`Offset ${AXES[axis]}`}
          value={value}
          onSet={(own) => commit(change({ offset: anchor.offset.with(axis, own) as Point }))}
        />
      ))}
      <Metres label="Radius" value={toMillimetre(box.radius)} onSet={(radius) => commit(change({ radius }))} />
      <label class="wide">
        Data
        <textarea
          key={dataText}
          rows={2}
          spellcheck={false}
          defaultValue={dataText}
          onChange={({ currentTarget }) => setData(currentTarget.value)}
        />
      </label>
    </fieldset>
  );
}

/** The field is left alone while it has the focus, so that a build does not wipe what is being typed. */
function Metres({ label, value, onSet }: { label: string; value: number; onSet(metres: number): void }): JSX.Element {
  const field = (element: HTMLInputElement | null): void => {
    if (element && element !== document.activeElement) element.valueAsNumber = value;
  };
  return (
    <label>
      {label}
      <input
        ref={field}
        type="number"
        step={0.01}
        onChange={({ currentTarget: { valueAsNumber } }) => Number.isFinite(valueAsNumber) && onSet(valueAsNumber)}
      />
    </label>
  );
}

function parseData(text: string): GameData | undefined {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (thrown) {
    refusal.value = `Data is JSON, as in { "damage": 3 }. ${(thrown as Error).message}`;
    return undefined;
  }
}
