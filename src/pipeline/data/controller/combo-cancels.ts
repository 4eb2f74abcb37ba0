import { clipTiming } from "../../../format/clip-windows.js";
import type { ComboCancelData, ComboData, LayerData } from "../../../format/controller-data.js";
import { clipsOf } from "./bake-motion.js";
import type { Scope } from "./scope.js";

/** For each attack of the chain that has cancels, those that lead into the next attack. They replace the combo's window. */
export function comboCancels(scope: Scope, { chain }: ComboData, states: LayerData["states"]): ComboData["cancels"] {
  const { data, parameters } = scope.known;
  const links = chain.slice(0, -1).map((index, link): ComboCancelData[] | null => {
    const [own, next] = [states[index], states[chain[link + 1]]];
    const [clip] = own && next ? clipsOf(own.motion) : [];
    const cancels = clip === undefined ? undefined : clipTiming(data, clip, { stateName: own.name }).state.cancels;
    if (!cancels) return null;
    const clips = clipsOf(next.motion);
    const isNext = (name: string): boolean => name === next.name || clips.includes(data.states[name]?.clip ?? name);
    const open = cancels.flatMap(({ first, last, into, when }) => {
      const parameter = parameters.findIndex(({ name, type }) => name === when && type === "bool");
      if (!into.some(isNext) || (when !== undefined && parameter < 0)) return [];
      return { first, last, parameter: parameter < 0 ? undefined : parameter };
    });
    if (open.length === 0) {
      scope.warn(
        "cancel-into-nothing",
        `goes from ${own.name} to ${next.name}, and no cancel of ${own.name} allows that. It waits for ${own.name} to end.`,
        `Add a cancel into ${next.name}. A cancel that has a "when" needs a bool parameter of that name.`,
      );
    }
    return open;
  });
  return links.some(Boolean) ? links : undefined;
}
