import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { HIT_DIRECTIONS } from "../../../format/character-data.js";
import { hitstunOf, LONGEST_HITSTUN } from "../model/exchange.js";
import { exchange, furthest, opponent, opponentId, opponentStates, sparring } from "../model/opponent.js";
import { published } from "../model/server.js";
import { moments } from "../model/showing.js";
import { Menu } from "./menu.js";
import { Slider } from "./slider.js";

const SHORTEST_SLIDER_METRES = 3;
const FURTHEST_METRES = 1000;

/** Each kind of hit that a spec's reactions can tell apart. */
const BLOWS = [true, false].flatMap((grounded) => HIT_DIRECTIONS.map((direction) => ({ grounded, direction })));

export function OpponentMenu(): JSX.Element {
  const ids = Object.keys(published.value).sort();
  return (
    <Menu
      label="Opponent"
      options={["none", ...ids]}
      chosen={1 + ids.indexOf(opponentId.value ?? "")}
      onChoose={(index) => {
        sparring.id.value = ids[index - 1];
      }}
    />
  );
}

export function OpponentControls(): JSX.Element | null {
  if (!opponent.value) return null;
  const { character, state = "" } = opponent.value;
  const names = opponentStates.value.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return (
    <>
      <Menu
        label="Its state"
        options={names}
        chosen={names.indexOf(state)}
        onChoose={(index) => {
          sparring.state.value = names[index];
        }}
      />
      <Distance />
      <Hitstun />
      {character.data.hitReactions && <BlowMenu />}
    </>
  );
}

function Distance(): JSX.Element {
  const metres = sparring.metres.value;
  const longest = Math.max(SHORTEST_SLIDER_METRES, Math.ceil((furthest.value ?? 0) + 0.5));
  const set = (to = metres): void => {
    sparring.metres.value = to;
  };
  return (
    <div>
      Distance
      <Slider label="Distance" min={0} max={longest} step={0.01} value={metres} onSet={set} />
      <NumberField label="Distance in metres" min={0} max={FURTHEST_METRES} step={0.01} value={metres} onSet={set} />m
    </div>
  );
}

function Hitstun(): JSX.Element {
  const hitbox = exchange.value?.contacts.at(-1)?.hitbox ?? moments.value.flatMap(({ hitboxes }) => hitboxes)[0];
  return (
    <div title="Your game decides the hitstun. Empty the field to go back to the hitbox's own.">
      Hitstun
      <NumberField
        label="Hitstun in frames"
        min={1}
        max={LONGEST_HITSTUN}
        step={1}
        value={sparring.hitstun.value ?? hitstunOf(hitbox)}
        onSet={(frames) => {
          sparring.hitstun.value = frames;
        }}
      />
    </div>
  );
}

function BlowMenu(): JSX.Element {
  const { direction, grounded } = sparring;
  return (
    <Menu
      label="Hit"
      options={BLOWS.map((blow) => `${blow.direction}, ${blow.grounded ? "grounded" : "launched"}`)}
      chosen={BLOWS.findIndex((blow) => blow.direction === direction.value && blow.grounded === grounded.value)}
      onChoose={(index) => {
        direction.value = BLOWS[index].direction;
        grounded.value = BLOWS[index].grounded;
      }}
    />
  );
}

interface FieldProps {
  label: string;
  min: number;
  max: number;
  step: number;
  value: number;
  /** Gets undefined if the field is emptied. */
  onSet(value: number | undefined): void;
}

/** Text that is not a number in the range changes nothing, and stays until the field is left. */
function NumberField({ label, value, onSet, ...range }: FieldProps): JSX.Element {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      type="number"
      aria-label={label}
      {...range}
      value={typed ?? value}
      onInput={({ currentTarget: field }) => {
        setTyped(field.value);
        if (field.validity.valid) onSet(field.value === "" ? undefined : field.valueAsNumber);
      }}
      onBlur={() => setTyped(undefined)}
      onKeyDown={({ key, currentTarget }) => {
        if (key === "Enter" || key === "Escape") currentTarget.blur();
      }}
    />
  );
}
