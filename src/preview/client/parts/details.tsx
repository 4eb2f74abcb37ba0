import type { JSX } from "preact";
import type { PlayKind } from "../../../format/character-data.js";
import { dataText } from "../model/combat.js";
import { ownValue } from "../model/own-value.js";
import { character, state, stateName } from "../model/showing.js";
import { FrameData } from "./frame-data.js";
import { windowColour } from "./window-colour.js";

const PLAY_TEXT: Record<PlayKind, string> = {
  loop: "Loops",
  exact: "Once, at an exact length",
  tail: "Once, then its tail",
  free: "Once",
  stretch: "Stretched",
  pose: "One pose",
  none: "Nothing",
};

export function Details(): JSX.Element | null {
  if (!state.value) return null;
  const { clip, fallbackTo, play, frames, actionable, iasa, landingLag, next, flags, windows = [] } = state.value;
  const clipData = ownValue(character.value?.data.clips, clip ?? undefined);
  const facts = {
    Clip: clipData && `${clip}, ${clipData.frames} ${clipData.frames === 1 ? "frame" : "frames"}`,
    "Borrowed from": fallbackTo,
    "Mirror of": clipData?.mirrorOf,
    Plays: clipData?.additive ? "Added to another pose" : PLAY_TEXT[play],
    Length: frames,
    Actionable: actionable && `Frame ${actionable}${iasa === actionable ? " (IASA)" : ""}`,
    "Landing lag": landingLag,
    Speed: clipData?.rootMotion && `${clipData.rootMotion.speed.toFixed(2)} m/s`,
    Flags: flags?.join(", "),
    Next: next?.map((other) => other.state).join(", "),
    Data: dataText(state.value.data) || undefined,
  };
  return (
    <section class="details">
      <h2>{stateName.value}</h2>
      <dl>
        {Object.entries(facts).map(
          ([name, fact]) => fact !== undefined && [<dt key={name}>{name}</dt>, <dd key={`${name}:`}>{fact}</dd>],
        )}
      </dl>
      <dl>
        {windows.map(({ name, first, last, flags = [] }) => [
          <dt key={first}>
            <span class="dot" style={{ background: windowColour(name) }} /> {name}
          </dt>,
          <dd key={-first}>
            {first === last ? first : `${first}–${last}`} <span class="quiet">{flags.join(", ")}</span>
          </dd>,
        ])}
      </dl>
      <FrameData />
    </section>
  );
}
