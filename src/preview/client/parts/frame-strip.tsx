import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { findings } from "../model/builds.js";
import { actionableGrips, eventGrips, windowGrips } from "../model/grips.js";
import { type Moment, stateData } from "../model/sequence.js";
import { character, moment, moments, position, positionOf, state } from "../model/showing.js";
import { goTo, showFinding } from "../model/transport.js";
import { CombatLanes } from "./combat-lanes.js";
import { onDrag } from "./drag.js";
import { Grips } from "./grips.js";
import { runsOf, span } from "./runs.js";
import { windowColour } from "./window-colour.js";

const NUMBER_EVERY = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000];
const FEWEST_CELLS = 12;
const DIGIT_PIXELS = 7;
const NUMBER_GAP_PIXELS = 10;
const NARROWEST_CELL_PIXELS = 4;

export function FrameStrip(): JSX.Element {
  const [pixels, setPixels] = useState(0);
  const track = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setPixels(contentRect.width));
    if (track.current) observer.observe(track.current);
    return () => observer.disconnect();
  }, []);

  const all = moments.value;
  // If a state is locked until its end, the actionable frame is the frame after the end.
  const freeAt = state.value?.actionable;
  const lockedFrames = Math.min((freeAt ?? 1) - 1, all.length);
  const cells = Math.max(all.length, FEWEST_CELLS);
  const cellPixels = pixels / cells;
  const numberPixels = String(cells).length * DIGIT_PIXELS + NUMBER_GAP_PIXELS;
  const every = NUMBER_EVERY.find((step) => step * cellPixels >= numberPixels) ?? all.length;
  const plays = runsOf(all, (now, before) => now.frame === before.frame + 1 && now.state === before.state);
  const windows = runsOf(all, (now, before) => now.frame === before.frame + 1 && now.window === before.window);
  const locks = runsOf(all, (now, before) => now.frame === before.frame + 1 && now.actionable === before.actionable);

  return (
    <div class="timeline" style={{ "--frames": cells }}>
      <div class="track" ref={track} {...onDrag((across) => goTo(Math.floor(across * cells)))}>
        <div class="lane ruler">
          {all.map(
            ({ frame }, at) =>
              (frame % every === 0 || (frame === 1 && every > 2)) && (
                <span key={at} style={span(at)}>
                  {frame}
                </span>
              ),
          )}
        </div>
        <div class={`lane windows ${cellPixels >= NARROWEST_CELL_PIXELS ? "cells" : ""}`}>
          <span class="frames" style={span(0, all.length)} />
          {windows.map(
            ({ start, count, first: { window } }) =>
              window && (
                <span
                  key={start}
                  class={window.flags?.includes("conditional") ? "conditional" : ""}
                  title={[`${window.name} ${window.first}–${window.last}`, ...(window.flags ?? [])].join(", ")}
                  style={{ ...span(start, count), backgroundColor: windowColour(window.name) }}
                >
                  {window.name}
                </span>
              ),
          )}
          <Grips grips={windowGrips.value} />
        </div>
        <CombatLanes />
        <div class="lane actionable">
          {freeAt !== undefined && !all.some(({ actionable }) => actionable) && (
            <span class="afterwards" style={span(0, lockedFrames)}>{`actionable ${freeAt} →`}</span>
          )}
          {locks.map(
            ({ start, count, first }) =>
              first.actionable && <span key={start} style={span(start, count)}>{`actionable ${first.frame}`}</span>,
          )}
          <Grips grips={actionableGrips.value} />
        </div>
        <div class="lane events">
          {all.map((now, at) => {
            const names = [...now.events, ...cuesOn(now)].join(", ");
            return (
              names && (
                <span key={at} title={names} class={at > all.length * 0.85 ? "late" : ""} style={span(at)}>
                  <i>{names}</i>
                </span>
              )
            );
          })}
          <Grips grips={eventGrips.value} />
        </div>
        {plays.slice(1).map(({ start, count, first }) => (
          <span key={start} class="join" style={span(start, count)}>
            {first.state}
          </span>
        ))}
        <Playhead />
      </div>
      <FindingMarks />
    </div>
  );
}

function Playhead(): JSX.Element | null {
  return moment.value ? (
    <span class="playhead" style={span(position.value)}>
      <b>{moment.value.frame}</b>
    </span>
  ) : null;
}

function FindingMarks(): JSX.Element {
  const placed = findings.value
    .filter(({ clip, frame }) => clip !== undefined && frame !== undefined)
    .map((finding) => ({ finding, at: positionOf(moments.value, finding) }));
  return (
    <div class="lane marks">
      {placed.map(
        ({ finding, at }) =>
          at >= 0 && (
            <button
              type="button"
              key={finding}
              class={finding.severity}
              title={finding.message}
              aria-label={finding.code}
              style={span(at)}
              onClick={() => showFinding(finding)}
            />
          ),
      )}
    </div>
  );
}

function cuesOn({ state: name, frame }: Moment): string[] {
  const cues = character.value && stateData(character.value, name).cues;
  return cues?.filter((cue) => cue.frame === frame).map(({ name }) => name) ?? [];
}
