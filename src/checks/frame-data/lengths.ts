import { count } from "../../diagnostics/wording.js";
import type { FrameDataCheck } from "./subject.js";

export const clipLength: FrameDataCheck = {
  code: "clip-length",
  severity: "warning",
  *run({ state, data: { play, frames, windows }, clip, strayKey }) {
    const wanted = play === "pose" ? 1 : frames;
    // If windows are retimed, the last window's last clip frame says where the clip ends.
    const allowed = windows?.at(-1)?.clipLast ?? wanted;
    if (allowed === undefined) return;
    const isShort = (play === "exact" || play === "tail") && clip.frames < allowed;
    // An exact clip may have one extra frame, for the pose that follows it.
    const isLong = (play === "exact" && clip.frames > allowed + 1) || (play === "pose" && clip.frames > 1);
    // If the character's own windows run past the clip, `window-past-clip` reports that instead.
    if (!isLong && (!isShort || (state.own.windows && state.own.frames === undefined))) return;
    const stray = isLong ? strayKey : undefined;
    yield {
      message: `It has ${count(clip.frames, "frame")}, and ${state.name} needs ${play === "tail" ? "at least" : "exactly"} ${allowed}.${stray ? ` ${stray.text}` : ""}`,
      fix: isLong
        ? "Delete the keys past the end, or give the action a Manual Frame Range."
        : `Key it up to frame ${allowed}.`,
      frame: isLong ? allowed + 1 : clip.frames,
      bone: stray?.bone,
      measured: clip.frames,
      allowed,
      unit: "frames",
    };
  },
};

export const usualLength: FrameDataCheck = {
  code: "usual-length",
  severity: "note",
  *run({ state: { name, spec }, data, clip }) {
    const { usualFrames, usualWindows = {} } = spec.rules ?? {};
    // A stretched clip may have any length, but the spec may give the length that it expects.
    const nominal =
      data.play === "stretch" && !spec.framesFrom && spec.frames ? [spec.frames, spec.frames + 1] : undefined;
    const lengths = [
      {
        what: name,
        frames: (spec.framesFrom && data.frames) || clip.frames,
        usual: usualFrames ?? nominal,
        frame: undefined,
      },
      ...Object.entries(usualWindows).flatMap(([wanted, usual]) => {
        const window = data.windows?.find((other) => other.name === wanted);
        return window
          ? [{ what: `${name}'s ${wanted}`, frames: window.last - window.first + 1, usual, frame: window.first }]
          : [];
      }),
    ];
    for (const { what, frames, usual, frame } of lengths) {
      if (!usual || (frames >= usual[0] && frames <= usual[1])) continue;
      const message = `${what} lasts ${count(frames, "frame")}. It is usually ${usual === nominal ? usual[0] : usual.join(" to ")}.`;
      yield {
        message,
        fix: "Keep it if that is meant.",
        frame,
        measured: frames,
        allowed: frames < usual[0] ? usual[0] : usual[1],
        unit: "frames",
      };
    }
  },
};
