import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import type { CharacterData } from "../../format/character-data.js";
import { clipsOf } from "../data/controller/bake-motion.js";
import type { Plan } from "../plan/plan.js";

/** A game plays by name, and a state's name wins over a clip's. So a clip is out of reach if that state has no use for it. */
export function hiddenClips(plan: Plan, { states, controller }: CharacterData): Diagnostic[] {
  const controlled = controller?.layers.flatMap((layer) => layer.states) ?? [];
  const used = new Set([
    ...Object.values(states).flatMap(({ clip, air }) => [clip, air]),
    ...plan.clips.flatMap(({ from, reference }) => [from, typeof reference === "object" ? reference.clip : undefined]),
    ...controlled.flatMap(({ motion, postures }) => [...clipsOf(motion), ...postures.map(({ clip }) => clip)]),
    ...(controller?.body.hits?.clips ?? []),
  ]);
  return plan.clips
    .filter(({ name }) => Object.hasOwn(states, name) && !used.has(name))
    .map(({ name }) => {
      const { clip, play } = states[name];
      const [cause, remedy] =
        play === "none"
          ? ["shows nothing", `give the state ${name} "play: free"`]
          : [`plays ${clip ?? "no clip"}`, `give the state ${name} "clip: ${name}"`];
      const message = `The clip is published and cannot be played, because the state of the same name ${cause}.`;
      const fix = `To play it, ${remedy} in character.yaml, or rename the clip. To leave it out, add it to names.exclude.`;
      return warning("hidden-clip", message, fix, { clip: name });
    });
}
