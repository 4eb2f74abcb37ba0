import { type Diagnostic, warning } from "../diagnostics/diagnostic.js";
import { list } from "../diagnostics/wording.js";
import { groupBy } from "../math/group-by.js";

/** A bundle's node names, grouped by how Godot imports the nodes. */
export interface NodeNames {
  scene: string;
  /** The joints of the skin. */
  bones: readonly string[];
  /** The bones that have an object as a child. */
  holders: readonly string[];
  /** Sockets and rigid meshes. */
  objects: readonly string[];
  skinned: readonly string[];
}

/** One use of a name. `owner` is set if something other than a node uses the name. */
interface Claim {
  name: string;
  spelling: string;
  owner?: string;
}

const inThree = (name: string): Claim => ({ name, spelling: name.replace(/\s/g, "_").replace(/[[\].:/]/g, "") });
const godotBone = (name: string): Claim => ({ name, spelling: name.replace(/[:/]/g, "_") });
const godotNode = (name: string): Claim => ({ name, spelling: name.replace(/[.:@/"%]/g, "_") });

/** For each engine, finds the sets of names that the engine spells the same, which makes it rename a node. */
const CLASHES: Record<string, (names: NodeNames) => Claim[][]> = {
  "three.js": ({ scene, bones, objects, skinned }) =>
    alike([...[...bones, ...objects, ...skinned].map(inThree), { ...inThree(scene), owner: "the character's id" }]),
  Godot: ({ bones, holders, objects, skinned }) => [
    ...alike([
      ...bones.map(godotBone),
      ...[...objects, ...skinned].map(godotNode),
      { ...godotNode("Skeleton3D"), owner: "Godot's own node" },
    ]),
    // Godot also makes a node for a bone that holds an object. That node has the bone's name, and is beside the skinned
    // meshes.
    ...alike([...holders, ...skinned].map(godotNode)).filter((set) => set.some(({ name }) => skinned.includes(name))),
  ],
};

/**
 * Godot loops a clip whose name matches one of these rules. The first is from its glTF reader, and the others are from
 * its editor.
 */
const GODOT_LOOPS = [
  /^(loop|cycle)|(loop|cycle)$/i,
  /[-_.:@/"%,[](loop|loop_mode|cycle)[\d\s_.:@/"%,[]*$/i,
  /\$(loop|cycle)/i,
];

/**
 * Reports names that an engine would change or misread. The data file uses indices, so only lookups by name are at
 * risk.
 */
export function engineNameFindings(nodes: NodeNames, clips: readonly { name: string; loops: boolean }[]): Diagnostic[] {
  const clashes = Object.entries(CLASHES).flatMap(([engine, find]) => find(nodes).map((set) => ({ engine, set })));
  const engines = list(new Set(clashes.map(({ engine }) => engine)));
  const sets = [...new Set(clashes.map(({ set }) => clashText(set)))];
  const message = `Some bones or objects will be renamed by ${engines}, where their names are the same: ${sets.join("; ")}.`;
  const renamed =
    sets.length > 0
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

function alike(claims: readonly Claim[]): Claim[][] {
  return [...groupBy(claims, ({ spelling }) => spelling).values()].filter((set) => set.length > 1);
}

function clashText(set: readonly Claim[]): string {
  const texts = set.map(({ name, owner }) => (owner ? `${owner} "${name}"` : `"${name}"`));
  return new Set(texts).size > 1 ? list(texts) : `${set.length} named ${texts[0]}`;
}
