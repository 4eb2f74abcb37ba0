import { type Diagnostic, warning } from "../diagnostics/diagnostic.js";
import { list, quoted } from "../diagnostics/wording.js";
import { groupBy } from "../math/group-by.js";

/** How each engine respells a node's name. Where two come out the same, it renames one. */
const RESPELLINGS: Record<string, (name: string) => string> = {
  "three.js": (name) => name.replace(/\s/g, "_").replace(/[[\].:/]/g, ""),
  Godot: (name) => name.replace(/[:/]/g, "_"),
};

/** Clips that Godot loops for their names. The first rule is its glTF reader's, and the others are its editor's. */
const GODOT_LOOPS = [
  /^(loop|cycle)|(loop|cycle)$/i,
  /[-_.:@/"%,[](loop|loop_mode|cycle)[\d\s_.:@/"%,[]*$/i,
  /\$(loop|cycle)/i,
];

/** Names that an engine would change or misread. The data file goes by index, so only lookups by name are at risk. */
export function engineNameFindings(
  nodes: readonly string[],
  clips: readonly { name: string; loops: boolean }[],
): Diagnostic[] {
  const clashes = new Map<string, { names: string[]; engines: string[] }>();
  for (const [engine, respell] of Object.entries(RESPELLINGS)) {
    for (const names of [...groupBy(nodes, respell).values()].filter((group) => group.length > 1)) {
      const key = JSON.stringify(names);
      clashes.set(key, { names, engines: [...(clashes.get(key)?.engines ?? []), engine] });
    }
  }
  const groups = [...clashes.values()];
  const engines = list(new Set(groups.flatMap((group) => group.engines)));
  const sets = groups.map(({ names }) =>
    new Set(names).size > 1 ? list(quoted(names)) : `${names.length} named "${names[0]}"`,
  );
  const message = `Some bones or objects will be renamed by ${engines}, where their names are the same: ${sets.join("; ")}.`;
  const renamed =
    groups.length > 0
      ? [warning("engine-name", message, "Rename them in Blender, or find nodes by the indices in the data file.")]
      : [];
  const looped = clips
    .filter(({ name, loops }) => !loops && GODOT_LOOPS.some((rule) => rule.test(name)))
    .map(({ name }) =>
      warning(
        "engine-name",
        `Godot will loop "${name}", because of the "loop" or "cycle" in its name, unless the add-on loads it.`,
        "Rename the action, or make it a loop.",
        { clip: name },
      ),
    );
  return [...renamed, ...looped];
}
