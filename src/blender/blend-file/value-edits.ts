/** Names the changed values of a pose. They change at nearly every save, because they follow the playhead. */

import type { Block } from "./blend-blocks.js";
import { fieldOf } from "./blend-structures.js";
import type { ChangedSection } from "./compare-saves.js";
import type { ValueEdit } from "./edits.js";
import type { LinkedSection } from "./linked-section.js";

/** For each field of floats, the property that a curve or a driver knows it by, and the index of its first float. */
type Properties = Record<string, [name: string, firstIndex?: number]>;

const TRANSFORM: Properties = {
  loc: ["location"],
  size: ["scale"],
  quat: ["rotation_quaternion"],
  rotAngle: ["rotation_axis_angle"],
  rotAxis: ["rotation_axis_angle", 1],
};
const PROPERTIES: Record<string, Properties> = {
  Object: { ...TRANSFORM, rot: ["rotation_euler"] },
  bPoseChannel: {
    ...TRANSFORM,
    eul: ["rotation_euler"],
    ease1: ["bbone_easein"],
    ease2: ["bbone_easeout"],
  },
  bConstraint: { enforce: ["influence"] },
  KeyBlock: { curval: ["value"] },
};
/** A custom property that is one number keeps it in these fields. */
const CUSTOM_NUMBER = ["data.val", "data.val2"];
const OWNER_TYPES: Record<string, string> = { OB: "OBJECT", KE: "KEY" };

/** Returns undefined if anything differs that is not such a value. */
export function valueEditsIn({ before, after, differences }: ChangedSection): ValueEdit[] | undefined {
  if (!Object.hasOwn(OWNER_TYPES, after.code)) return undefined;
  const owner = `${OWNER_TYPES[after.code]}:${after.name}`;
  const paths = pathsIn(after);
  const edits: ValueEdit[] = [];
  for (const { block: index, field = "" } of differences) {
    const block = after.blocks[index];
    const holder = paths.get(block);
    if (holder === undefined) return undefined;
    if (block.structure?.name === "IDProperty" && CUSTOM_NUMBER.includes(field)) {
      edits.push({ owner, path: holder, index: 0, value: null });
      continue;
    }
    const property = PROPERTIES[block.structure?.name ?? ""]?.[field];
    if (!property) return undefined;
    const [name, firstIndex = 0] = property;
    const { offset, count } = fieldOf(block.structure, field);
    for (let item = 0; item < count; item++) {
      const old = before.file.view.getFloat32(before.blocks[index].start + offset + item * 4, true);
      const value = after.file.view.getFloat32(block.start + offset + item * 4, true);
      if (!Number.isFinite(value)) return undefined;
      if (!Object.is(old, value)) edits.push({ owner, path: within(holder, name), index: firstIndex + item, value });
    }
  }
  return edits;
}

/** The data path of each block that can hold such a value. */
function pathsIn(section: LinkedSection): Map<Block, string> {
  const [head] = section.blocks;
  const paths = new Map([[head, ""]]);
  const name = (items: Iterable<Block>, list: string): void => {
    for (const item of items)
      paths.set(item, `${list}["${section.file.text(item, "name").replace(/["\\]/g, "\\$&")}"]`);
  };
  const nameParts = (holder: Block, customProperties: string): void => {
    const path = paths.get(holder) ?? "";
    name(section.list(holder, "constraints"), within(path, "constraints"));
    name(section.list(section.follow(holder, customProperties), "data.group"), path);
  };

  name(section.blocksOfType("KeyBlock"), "key_blocks");
  if (section.code !== "OB") return paths;
  nameParts(head, "id.properties");
  const bones = section.blocksOfType("bPoseChannel");
  name(bones, "pose.bones");
  for (const bone of bones) nameParts(bone, "prop");
  return paths;
}

function within(holder: string, name: string): string {
  return holder === "" ? name : `${holder}.${name}`;
}
