/** What can differ between two saves of a file without Blender having to open the later one. */

export interface Edits {
  curves: KeyEdit[];
  values: ValueEdit[];
}

export interface KeyEdit {
  action: string;
  /** The curve's place among all of the action's curves. */
  curve: number;
  path: string;
  index: number;
  /** The digest of the keys that the curve had. */
  before: string;
  /** The keys that it has, packed and in Base64. */
  keys: string;
}

/** A property whose saved value has changed. */
export interface ValueEdit {
  owner: string;
  path: string;
  index: number;
  /** Null for a custom property. */
  value: number | null;
}
