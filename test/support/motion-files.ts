/** Writes FBX and BVH files as text, in the shapes that other programs give them. */

const TICKS_PER_SECOND = 46_186_158_000;
const TIME_MODES = { 30: 6, 29.97: 9 };
const LINEAR = 4;
const CUBIC = 1032;

export interface FbxNode {
  name: string;
  type: "Null" | "LimbNode" | "Mesh" | "Camera";
  parent?: string;
  /** In centimetres, with Y up. */
  at?: [number, number, number];
}

export interface FbxCurve {
  node: string;
  property: "Lcl Translation" | "Lcl Rotation" | "Lcl Scaling" | "Visibility";
  axis?: "X" | "Y" | "Z";
  /** A value for each frame. */
  keys: Record<number, number>;
  /** The keys have flat tangents. */
  isEased?: boolean;
  layer?: number;
}

export interface FbxTake {
  name: string;
  curves: FbxCurve[];
  span?: [first: number, last: number];
}

/** Each mesh is one triangle. */
export function fbxText(nodes: FbxNode[], takes: FbxTake[], fps: keyof typeof TIME_MODES = 30): string {
  const objects: string[] = [];
  const links: string[] = [];
  const add = (kind: string, name: string, type: string, body = ""): number =>
    objects.push(`${kind}: ${objects.length + 1}, "${name}", "${type}" {\n${body}\n}`);
  const link = (child: number, parent: number, property?: string) =>
    links.push(property ? `C: "OP",${child},${parent}, "${property}"` : `C: "OO",${child},${parent}`);
  const idOf = (name?: string): number => nodes.findIndex((node) => node.name === name) + 1;
  const ticks = (frame: number): number => Math.round((frame * TICKS_PER_SECOND) / (fps === 30 ? 30 : 30 / 1.001));

  for (const { name, type, parent, at = [0, 0, 0] } of nodes)
    link(
      add("Model", `Model::${name}`, type, properties(`"Lcl Translation", "Lcl Translation", "", "A",${at}`)),
      idOf(parent),
    );
  const triangle = numbers("Vertices", [0, 0, 0, 10, 0, 0, 0, 10, 0]) + numbers("PolygonVertexIndex", [0, 1, -3]);
  for (const { name } of nodes.filter(({ type }) => type === "Mesh"))
    link(add("Geometry", "Geometry::", "Mesh", triangle), idOf(name));

  for (const { name, curves, span = [] } of takes) {
    const ends = span.map((frame, end) => `"Local${end ? "Stop" : "Start"}", "KTime", "Time", "",${ticks(frame)}`);
    const stack = add("AnimationStack", `AnimStack::${name}`, "", properties(...ends));
    const layers = [0, 1].map((index) => add("AnimationLayer", `AnimLayer::Layer${index}`, ""));
    for (const layer of layers) link(layer, stack);
    for (const { node, property, axis, keys, isEased, layer = 0 } of curves) {
      const group = add("AnimationCurveNode", "AnimCurveNode::", "");
      const body = [
        numbers("KeyTime", Object.keys(keys).map(Number).map(ticks)),
        numbers("KeyValueFloat", Object.values(keys)),
        numbers("KeyAttrFlags", [isEased ? CUBIC : LINEAR]),
        numbers("KeyAttrDataFloat", [0, 0, 218434821, 0]),
        numbers("KeyAttrRefCount", [Object.keys(keys).length]),
      ];
      link(group, layers[layer]);
      link(group, idOf(node), property);
      link(add("AnimationCurve", "AnimCurve::", "", body.join("")), group, `d|${axis ?? property}`);
    }
  }
  const settings = Object.entries({ UpAxis: 1, FrontAxis: 2 }).map(
    ([name, axis]) => `"${name}", "int", "Integer", "",${axis}`,
  );
  return `; FBX 7.4.0 project file
FBXHeaderExtension:  {\nFBXVersion: 7400\n}
GlobalSettings:  {\n${properties(...settings, `"TimeMode", "enum", "", "",${TIME_MODES[fps]}`)}\n}
Objects:  {\n${objects.join("\n")}\n}
Connections:  {\n${links.join("\n")}\n}\n`;
}

function properties(...entries: string[]): string {
  return `Properties70:  {\n${entries.map((entry) => `P: ${entry}\n`).join("")}}`;
}

function numbers(name: string, values: number[]): string {
  return `${name}: *${values.length} {\na: ${values}\n}\n`;
}

/** A figure 160 cm tall, which walks off and turns more than once around in 13 frames. */
export function bvhText(frameTime = "0.008333", secondLeg = "RightLeg"): string {
  const limb = (name: string, offset: string, order: string, end: string): string =>
    `JOINT ${name}\n{\nOFFSET ${offset}\nCHANNELS 3 ${[...order].map((axis) => `${axis}rotation`).join(" ")}\nEnd Site\n{\nOFFSET ${end}\n}\n}`;
  const rows = Array.from({ length: 13 }, (_, n) => [
    n,
    90,
    3 * n,
    0,
    5,
    35 * n,
    n,
    2 * n,
    0,
    3 * n,
    -n,
    10,
    0,
    4 * n,
    n,
  ]);
  return `HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0
CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
${limb("Chest", "0 20 0", "ZXY", "0 50 0")}
${limb("LeftLeg", "10 0 0", "XYZ", "0 -90 0")}
${limb(secondLeg, "-10 0 0", "YZX", "0 -90 5")}
}\nMOTION\nFrames: ${rows.length}\nFrame Time: ${frameTime}\n${rows.map((row) => row.join(" ")).join("\n")}\n`;
}
