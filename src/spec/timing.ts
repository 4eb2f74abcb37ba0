import { type Diagnostic, warning } from "../diagnostics/diagnostic.js";
import type { StateData, WindowData } from "../format/character-data.js";
import type { MarkedData } from "./markers.js";
import { type StateSpec, type WindowSpec, windowData, windowNames } from "./schema.js";
import { type State, setting } from "./state-table.js";

export type BakedTiming = Pick<StateData, "frames" | "actionable" | "iasa" | "windows">;

/** The timing that a state can take from its own clip. A clip borrowed through a fallback gives no timing. */
export interface OwnClip {
  name: string;
  frames: number;
  marked: MarkedData;
}

/** Settings win over the spec, and both win over markers. The exception is that markers replace default windows. */
export function bakeTiming(
  state: State,
  clip: OwnClip | undefined,
): { timing: BakedTiming; diagnostics: Diagnostic[] } {
  const { spec, own } = state;
  const diagnostics: Diagnostic[] = [];
  const clash = (what: string, marked: string, used: string, inSettings: boolean): void => {
    const source = inSettings ? "its settings" : "the spec";
    const message = `The markers give ${state.name} ${what} ${marked}, but ${source} say${inSettings ? "" : "s"} ${used}, which is used.`;
    const fix = inSettings ? "Delete the markers, or the setting." : "Delete the markers, or move them to match.";
    diagnostics.push(warning("marker-clash", message, fix, { clip: clip?.name }));
  };

  const markedWindows = clip?.marked.windows ?? [];
  const yields = spec.defaultWindows && markedWindows.length > 0;
  const written = own.windows ?? (yields ? undefined : spec.windows);
  const conditional = spec.conditionalWindows ?? [];
  const isConditional = (name: string): boolean => conditional.some((window) => windowNames(window)[0] === name);
  const all = written ? layOut(written) : markedWindows;
  const windows = all.filter((window) => !isConditional(window.name));
  const after = all.length > windows.length ? all.slice(windows.length) : layOut(conditional, windows.at(-1));
  if (written && markedWindows.length > 0 && !opensAlike(markedWindows, [...windows, ...after])) {
    clash("the windows", describe(markedWindows), describe(windows), own.windows !== undefined);
  }

  const markedIasa = clip?.marked.iasa;
  const fixedActionable = own.actionable ?? own.iasa ?? spec.actionable ?? spec.iasa;
  const play = setting(state, "play");
  const endsAt = windows.at(-1)?.last;
  const locksToEnd = play === "exact" || play === "tail";
  const needsLength = locksToEnd || (play === "stretch" && (spec.stretch?.to ?? "frames") === "frames");
  const frames =
    own.frames ?? (own.windows ? endsAt : spec.frames) ?? endsAt ?? (needsLength ? clip?.frames : undefined);
  const afterEnd = locksToEnd && frames !== undefined ? frames + 1 : undefined;
  // Where the spec fixes the length, it also fixes when the player may act.
  const specIsFixed = !own.windows && !yields && (spec.windows !== undefined || spec.frames !== undefined);
  const actionable = fixedActionable ?? (specIsFixed ? afterEnd : undefined) ?? markedIasa ?? afterEnd;
  if (markedIasa !== undefined && markedIasa !== actionable) {
    clash("an IASA on frame", String(markedIasa), String(actionable), (own.actionable ?? own.iasa) !== undefined);
  }

  const flagged = [...flagUntil(windows, spec), ...after.map((window) => withFlag(window, "conditional"))];
  const interruptible = play === "tail" || setting(state, "iasa") !== undefined || markedIasa === actionable;
  return {
    timing: {
      frames,
      actionable,
      iasa: interruptible ? actionable : undefined,
      windows: flagged.length > 0 ? flagged : undefined,
    },
    diagnostics,
  };
}

/** Turns the windows' lengths into first and last frames, starting after the window `previous`. */
function layOut(specs: readonly WindowSpec[], previous?: WindowData): WindowData[] {
  let last = previous?.last ?? 0;
  let clipLast = previous?.clipLast ?? last;
  return specs.map((spec) => {
    const [name] = windowNames(spec);
    const data = windowData(spec);
    const length = Number(spec[name]);
    const [first, clipFirst] = [last + 1, clipLast + 1];
    last += length;
    clipLast += spec.clipFrames ?? length;
    const scaled = clipFirst !== first || clipLast !== last;
    return {
      name,
      first,
      last,
      ...(spec.flags?.length ? { flags: spec.flags } : {}),
      ...(scaled ? { clipFirst, clipLast } : {}),
      ...(data === undefined ? {} : { data }),
    };
  });
}

/** The windows that a state has if nothing changes them. */
export function specWindows(spec: StateSpec): WindowData[] {
  return flagUntil(layOut(spec.windows ?? []), spec);
}

function flagUntil(windows: WindowData[], { flagUntil: rule }: StateSpec): WindowData[] {
  if (!rule) return windows;
  const names = windows.map((window) => window.name);
  const end = rule.which === "first" ? names.indexOf(rule.window) : names.lastIndexOf(rule.window);
  return windows.map((window, index) => (index <= end ? withFlag(window, rule.flag) : window));
}

function withFlag(window: WindowData, flag: string): WindowData {
  return { ...window, flags: [...new Set([...(window.flags ?? []), flag])] };
}

/** Whether the windows start on the same clip frames. Markers give only the start of a window. */
function opensAlike(marked: readonly WindowData[], used: readonly WindowData[]): boolean {
  return marked.every(({ name, first }) =>
    used.some((window) => window.name === name && (window.clipFirst ?? window.first) === first),
  );
}

function describe(windows: readonly WindowData[]): string {
  return windows.map(({ name, first }) => `${name} from ${first}`).join(", ") || "none";
}
