import { type AccessorJson, ComponentType, type GltfJson, MESHOPT, WIDTH_OF_TYPE } from "../../format/gltf-json.js";
import { sum } from "../../math/sum.js";

const COMPONENT_BYTES: Record<number, number> = {
  [ComponentType.byte]: 1,
  [ComponentType.unsignedByte]: 1,
  [ComponentType.short]: 2,
  [ComponentType.unsignedShort]: 2,
  [ComponentType.unsignedInt]: 4,
  [ComponentType.float]: 4,
};

/**
 * The bytes in the file of each group of accessors. An accessor that several groups use is split evenly among them. A
 * compressed view is split among its accessors by their sizes before compression.
 */
export function bytesOfGroups(
  json: GltfJson,
  groups: readonly (readonly number[])[],
  moreBytes: (accessor: AccessorJson) => number = () => 0,
): number[] {
  const sets = groups.map((group) => [...new Set(group)]);
  const users = new Uint32Array(json.accessors.length);
  for (const accessor of sets.flat()) users[accessor]++;
  const shares = json.accessors.map(
    (each, index) => users[index] && (storedBytes(json, each) + moreBytes(each)) / users[index],
  );
  return sets.map((set) => Math.round(sum(set.map((index) => shares[index]))));
}

function storedBytes({ bufferViews }: GltfJson, accessor: AccessorJson): number {
  const inView = (index: number, count: number, elementBytes: number): number => {
    const { byteLength, byteStride = elementBytes, extensions } = bufferViews[index];
    return (count * byteStride * (extensions?.[MESHOPT]?.byteLength ?? byteLength)) / byteLength;
  };
  const { bufferView, count, componentType, type, sparse } = accessor;
  const elementBytes = WIDTH_OF_TYPE[type] * COMPONENT_BYTES[componentType];
  const dense = bufferView === undefined ? 0 : inView(bufferView, count, elementBytes);
  if (!sparse) return dense;
  const { indices, values } = sparse;
  const indexBytes = inView(indices.bufferView, sparse.count, COMPONENT_BYTES[indices.componentType]);
  return dense + indexBytes + inView(values.bufferView, sparse.count, elementBytes);
}
