/** What a file of any format says of its rig. Matrices are in the source's space, which `blenderToGame` undoes. */

export interface RigFacts {
  /** The file's name in messages. */
  file: string;
  /** Before `export.scale`. */
  metresPerUnit: number;
  armature: Placed;
  bones: readonly BoneFacts[];
  /** The objects that go into the game. */
  objects: readonly ObjectFacts[];
  /** The bones that those objects are attached to. */
  holders: readonly string[];
}

interface Placed {
  name: string;
  /** At rest. */
  world: readonly number[];
  /** Its own axes are already glTF's. Otherwise they are turned from Z up to Y up. */
  keepsAxes: boolean;
}

export interface BoneFacts {
  name: string;
  parent: string | null;
  /** In the armature's space. */
  rest: readonly number[];
  /** Along the bone's own axes. */
  length: number;
  deforms: boolean;
  /** More than 1 for a bendy bone. */
  segments: number;
  /** For a bone whose armature deforms the mesh before the rig does: the bone that its matrix already follows. */
  carrier: string | null;
}

export interface ObjectFacts extends Placed {
  id: string;
  skinned: boolean;
  /** Some of its vertices follow no bone. */
  hasUnweighted: boolean;
  /** Something other than a skin changes its shape. */
  hasDeformers: boolean;
  /** Some clip may move it against its parent. */
  moves: boolean;
  /** What it follows. `direct` is true if that is its own parent. */
  mount: { anchor: Anchor; direct: boolean };
}

/** What a node hangs from, before the nodes are in order. */
export type Anchor = { kind: "armature" } | { kind: "bone"; name: string } | { kind: "object"; id: string };
