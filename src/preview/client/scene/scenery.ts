import {
  BoxGeometry,
  DataTexture,
  Group,
  LinearMipmapLinearFilter,
  type Material,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  RepeatWrapping,
  SRGBColorSpace,
  type Vector3,
} from "three";
import type { CharacterData, SceneryData } from "../../../format/character-data.js";
import type { Place } from "../../../runtime/place.js";

type Span = [from: number, to: number];

const CHECKS_PER_METRE = 2;
const TEXELS = 64;
const SHADES = [82, 90];

/** The floor, ledge, wall or ceiling that a state is played against. */
export class Scenery extends Group {
  readonly #top = new MeshLambertMaterial({ map: checks() });
  // The side is unlit, so that it stands out from the background in the game camera, which sees only the side.
  readonly #side = new MeshBasicMaterial({ color: 0x636b7c, fog: false });
  readonly #end = new MeshBasicMaterial({ color: 0x4d5462, fog: false });
  /** The materials, in the order of a box's faces: ±X, ±Y, ±Z. */
  readonly #solid = [this.#side, this.#side, this.#top, this.#end, this.#end, this.#end];
  // This is for scenery that the camera may have to look through.
  readonly #glass = new MeshLambertMaterial({ color: 0x9db4d6, transparent: true, opacity: 0.3, depthWrite: false });

  /** `height` is the character's height, and `bones` are the bones' positions on the state's first frame. */
  arrange(scenery: SceneryData | undefined, values: CharacterData["values"], height: number, bones: Vector3[]): void {
    for (const part of this.children.splice(0)) (part as Mesh).geometry.dispose();
    const [far, wide, thick] = [60 * height, 0.7 * height, 0.06 * height];
    const across: Span = [-wide, wide];
    const box = scenery?.box === undefined ? undefined : values[scenery.box];
    const size = typeof box === "object" ? box : undefined;
    this.name = scenery?.kind ?? "floor";

    if (scenery?.kind === "ledge") this.#addBlock(this.#glass, [-wide / 2, wide / 2], [-2 * thick, 0], [0, far]);
    else if (scenery?.kind === "edge") this.#addBlock(this.#solid, across, [-2 * thick, 0], [-far, 2 * thick]);
    else if (scenery?.kind === "wall") {
      const reaches = [1, -1].map((side) => Math.max(...bones.map(({ z }) => z * side)));
      const distance = size ? size.width / 2 : Math.max(...reaches);
      // The wall may be in front or behind. It goes on the side that the pose touches.
      const isInFront = Math.abs(reaches[0] - distance) <= Math.abs(reaches[1] - distance);
      const depth: Span = isInFront ? [distance, distance + thick] : [-distance - thick, -distance];
      this.#addBlock(this.#glass, across, [-height, 2 * height], depth);
    } else if (scenery?.kind === "ceiling") {
      const top = size?.height ?? Math.max(...bones.map(({ y }) => y));
      this.#addBlock(this.#glass, across, [top, top + thick], [-2 * height, 2 * height]);
    } else {
      this.#addBlock(this.#top, [-far, far], [-thick, 0], [-far, far]);
      this.#addBlock([this.#side, this.#side], across, [-2 * thick, 0], [-far, far]);
    }
  }

  /**
   * Slides the floor under a character that is drawn at the origin. The checker pattern repeats, so the floor never
   * ends.
   */
  passUnder({ x, y, z }: Place): void {
    const repeatMetres = 2 / CHECKS_PER_METRE;
    this.position.set(-x % repeatMetres, -y, -z % repeatMetres);
  }

  #addBlock(material: Material | Material[], ...spans: [Span, Span, Span]): void {
    const [width, height, depth] = spans.map(([from, to]) => to - from);
    const [x, y, z] = spans.map(([from, to]) => (from + to) / 2);
    const geometry = new BoxGeometry(width, height, depth).translate(x, y, z);
    // The checker pattern is measured from the origin, so that it shows how far a foot slides.
    const { position, uv } = geometry.attributes;
    for (let vertex = 0; vertex < uv.count; vertex++)
      uv.setXY(vertex, (position.getX(vertex) * CHECKS_PER_METRE) / 2, (position.getZ(vertex) * CHECKS_PER_METRE) / 2);
    const block = new Mesh(geometry, material);
    block.receiveShadow = material !== this.#glass;
    this.add(block);
  }
}

function checks(): DataTexture {
  const texels = new Uint8Array(TEXELS * TEXELS * 4);
  for (let texel = 0; texel < TEXELS * TEXELS; texel++) {
    const shade = SHADES[Number(texel % TEXELS < TEXELS / 2) ^ Number(texel < (TEXELS * TEXELS) / 2)];
    texels.set([shade - 4, shade, shade + 9, 255], texel * 4);
  }
  return Object.assign(new DataTexture(texels, TEXELS, TEXELS), {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: 4,
    colorSpace: SRGBColorSpace,
    needsUpdate: true,
  });
}
