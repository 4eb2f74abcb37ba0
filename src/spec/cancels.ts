import { warning } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/wording.js";
import type { CharacterData } from "../format/character-data.js";
import type { CancelData } from "../format/combat-data.js";
import { Timing } from "../format/timing.js";
import { type Mistakes, rangesOf } from "./frame-ranges.js";
import { type State, setting } from "./state-table.js";

export function bakeCancels(
  state: State,
  { states, clips }: Pick<CharacterData, "states" | "clips">,
  mistakes: Mistakes,
): CancelData[] | undefined {
  const own = states[state.name];
  const at = [...((state.own.cancels && state.paths?.at(-1)) || ["spec", "states", state.name]), "cancels"];
  const cancels = (setting(state, "cancels") ?? []).flatMap(({ during, into: written, when }, index) => {
    const report = (problem: string, fix: string): void => {
      const place = mistakes.placeOf([...at, index, "into"]);
      mistakes.findings.push(warning("cancel-into-nothing", `${state.name} cancels into ${problem}`, fix, place));
    };
    const into = written.filter((name) => Object.hasOwn(states, name) || Object.hasOwn(clips, name));
    for (const name of written) {
      if (!into.includes(name)) {
        const known = [...Object.keys(states), ...Object.keys(clips)];
        report(`"${name}", which is neither a state nor a clip. It was left out.`, suggest(name, known));
      } else if (states[name]?.missing && !own.missing) {
        report(`${name}, which has no clip.`, `Add an action for ${name}, or take it out of the cancel.`);
      }
    }
    const timing = new Timing(own, clips[own.clip ?? ""]);
    const ranges = rangesOf(during, state.name, timing, [...at, index, "during"], mistakes);
    return into.length > 0 ? ranges.map((range) => ({ ...range, into, when })) : [];
  });
  return cancels.length > 0 ? cancels : undefined;
}
