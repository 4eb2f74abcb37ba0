import type { JSX } from "preact";
import { chosen, view } from "../model/choices.js";
import { isLive, liveFrame, restart } from "../model/live.js";
import { rows } from "../model/rows.js";
import { givenLength, moment, nextState, nextStates, state } from "../model/showing.js";
import { goTo, SPEEDS, stepBy } from "../model/transport.js";
import { releaseFocus, toggle } from "./keys.js";
import { Toggle } from "./toggle.js";

const ICONS = {
  first: "M2 2h2v10H2zM12 2v10L5 7z",
  back: "M10 3v8L4 7z",
  play: "M3 1v12l10-6z",
  pause: "M3 2h3v10H3zM8 2h3v10H8z",
  forward: "M4 3v8l6-4z",
  last: "M10 2h2v10h-2zM2 2v10l7-5z",
};

export function TransportBar(): JSX.Element {
  const isPlaying = chosen.isPlaying.value;
  return (
    <div class="transport">
      <div class="group">
        <IconButton icon={ICONS.first} label="First frame" onClick={() => goTo(0)} />
        <IconButton icon={ICONS.back} label="Previous frame" onClick={() => stepBy(-1)} />
        <IconButton
          icon={isPlaying ? ICONS.pause : ICONS.play}
          label={isPlaying ? "Pause" : "Play"}
          onClick={() => toggle(chosen.isPlaying)}
        />
        <IconButton icon={ICONS.forward} label="Next frame" onClick={() => stepBy(1)} />
        <IconButton icon={ICONS.last} label="Last frame" onClick={() => goTo(Number.POSITIVE_INFINITY)} />
      </div>
      <select
        aria-label="Speed"
        value={chosen.speed.value}
        onChange={(event) => {
          chosen.speed.value = Number(event.currentTarget.value);
          releaseFocus(event);
        }}
      >
        {SPEEDS.map((speed) => (
          <option key={speed} value={speed}>{`${speed}×`}</option>
        ))}
      </select>
      {isLive.value ? <ControllerTools /> : <StateTools />}
    </div>
  );
}

function StateTools(): JSX.Element {
  return (
    <>
      <Readout />
      {(state.value?.air || chosen.airborne.value) && (
        <Toggle flag={chosen.airborne} label="In the air" hint="Play aerial clips" />
      )}
      <LengthSlider />
      <Join />
    </>
  );
}

function ControllerTools(): JSX.Element {
  const { number, layers = [], events = [] } = liveFrame.value ?? {};
  return (
    <>
      <output>
        <b class="frame-number">{number}</b>{" "}
        {[...layers.map(({ window }) => window), ...events].filter(Boolean).join(" · ")}
      </output>
      <Toggle flag={view.inPlace} label="In place" hint="Leave root motion out (I)" />
      <button type="button" title="Start again, with every parameter at its default (R)" onClick={restart}>
        Reset
      </button>
    </>
  );
}

function IconButton({ icon, label, onClick }: { icon: string; label: string; onClick(): void }): JSX.Element {
  return (
    <button type="button" title={label} aria-label={label} onClick={onClick}>
      <svg viewBox="0 0 14 14" aria-hidden="true">
        <path d={icon} />
      </svg>
    </button>
  );
}

function Readout(): JSX.Element {
  const { frame, clip, clipFrame = 0, window, actionable, events = [] } = moment.value ?? {};
  const inClip = clip !== undefined && clipFrame !== frame && `clip frame ${Number(clipFrame.toFixed(1))}`;
  return (
    <output>
      <b class="frame-number">{frame}</b>{" "}
      {[window?.name, actionable && "actionable", ...events, inClip].filter(Boolean).join(" · ")}
    </output>
  );
}

function LengthSlider(): JSX.Element | null {
  if (!givenLength.value) return null;
  const { name, ...range } = givenLength.value;
  return (
    <label>
      {name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}
      <input
        type="range"
        {...range}
        onInput={({ currentTarget }) => {
          chosen.length.value = currentTarget.valueAsNumber;
        }}
        onPointerUp={releaseFocus}
      />
      <b>{range.value}</b>
    </label>
  );
}

function Join(): JSX.Element {
  const usual = nextStates.value.map((next) => next.state);
  const others = rows.value.map(({ name }) => name).filter((name) => !usual.includes(name));
  const options = (names: string[]): JSX.Element[] =>
    names.map((name) => (
      <option key={name} value={name}>
        {name}
      </option>
    ));
  return (
    <div class="group">
      <Toggle flag={chosen.joins} label="Play into next" hint="Play on into another state, to see the join (J)" />
      {nextState.value && (
        <select
          aria-label="Next state"
          value={nextState.value.state}
          onChange={(event) => {
            chosen.next.value = event.currentTarget.value;
            releaseFocus(event);
          }}
        >
          {options(usual)}
          <optgroup label="Any other">{options(others)}</optgroup>
        </select>
      )}
    </div>
  );
}
