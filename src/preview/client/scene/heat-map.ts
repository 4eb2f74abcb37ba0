/** Covers the character with a copy whose vertices are coloured by their distance from Blender's. */

import { computed, effect } from "@preact/signals";
import {
  BufferAttribute,
  type BufferGeometry,
  DataTexture,
  DoubleSide,
  MathUtils,
  type Mesh,
  type Object3D,
  ShaderMaterial,
} from "three";
import { Level } from "../../../format/preview-comparisons.js";
import { NODE_INDEX, partsOf } from "../../../three/parts.js";
import { build } from "../model/builds.js";
import { frameHeat, showsHeat, whyNoHeat } from "../model/heat.js";
import { HEAT_STOPS, UNMEASURED_COLOUR } from "../model/heat-colours.js";
import { moment } from "../model/showing.js";
import { CharacterCopy } from "./character-copy.js";
import type { StagePart } from "./stage-part.js";

const LEVELS = 256;

// Without `centroid`, a pixel on the edge of a triangle can get a level that none of its corners has.
const VERTEX_SHADER = `
#include <common>
#include <morphtarget_pars_vertex>
#include <skinning_pars_vertex>
attribute float heatLevel;
centroid varying float level;
varying vec3 place;
void main() {
  #include <skinbase_vertex>
  #include <begin_vertex>
  #include <morphtarget_vertex>
  #include <skinning_vertex>
  #include <project_vertex>
  level = heatLevel;
  place = mvPosition.xyz;
}`;

// The stage's lights would shift the colours from the legend's. A little shade is enough to show the shape.
const FRAGMENT_SHADER = `
uniform sampler2D ramp;
centroid varying float level;
varying vec3 place;
void main() {
  float facing = abs(normalize(cross(dFdx(place), dFdy(place))).z);
  gl_FragColor = vec4(texelFetch(ramp, ivec2(max(level, 0.0) + 0.5, 0), 0).rgb * mix(0.6, 1.0, facing), 1.0);
}`;

const isShown = computed(() => showsHeat.value && whyNoHeat.value === undefined && moment.value?.clip !== undefined);

export const heatMap: StagePart = ({ turntable, drawSoon }) => {
  const material = new ShaderMaterial({
    vertexShader: VERTEX_SHADER,
    fragmentShader: FRAGMENT_SHADER,
    uniforms: { ramp: { value: rampTexture() } },
    side: DoubleSide,
    polygonOffset: true,
    polygonOffsetFactor: -1,
    polygonOffsetUnits: -4,
  });
  effect(() => {
    if (!build.value || !isShown.value) return undefined;
    const copy = new CharacterCopy(build.value, material);
    const geometries = geometriesByNode(copy.object);
    turntable.add(copy.object);
    const stop = effect(() => {
      copy.show(moment.value);
      for (const [node, own] of geometries)
        paint(own, frameHeat.value?.meshes.find((mesh) => mesh.node === node)?.levels);
      drawSoon();
    });
    return () => {
      stop();
      copy.dispose();
      drawSoon();
    };
  });
  return undefined;
};

/** Each node's geometries are in the order of its primitives. */
function geometriesByNode(model: Object3D): Map<number, BufferGeometry[]> {
  const all = new Map<number, BufferGeometry[]>();
  model.traverse((node) => {
    const geometries = NODE_INDEX in node.userData ? partsOf(node).flatMap(({ geometry }: Mesh) => geometry ?? []) : [];
    if (geometries.length > 0) all.set(node.userData[NODE_INDEX], geometries);
  });
  return all;
}

/** The geometries are the character's own, whose materials do not read the attribute. */
function paint(geometries: readonly BufferGeometry[], levels: Uint8Array | undefined): void {
  let start = 0;
  for (const geometry of geometries) {
    const { count } = geometry.attributes.position;
    if (!geometry.hasAttribute("heatLevel"))
      geometry.setAttribute("heatLevel", new BufferAttribute(new Uint8Array(count), 1));
    const attribute = geometry.attributes.heatLevel;
    if (levels) attribute.array.set(levels.subarray(start, start + count));
    else attribute.array.fill(Level.unmeasured);
    attribute.needsUpdate = true;
    start += count;
  }
}

function rampTexture(): DataTexture {
  const texels = Array.from({ length: LEVELS }, (_, level) => [...colourOf(level), 255]);
  return Object.assign(new DataTexture(Uint8Array.from(texels.flat()), LEVELS, 1), { needsUpdate: true });
}

/** The colours are mixed as the legend's gradient mixes them. */
function colourOf(level: number): number[] {
  const below = HEAT_STOPS.findLast((stop) => stop.level <= level);
  if (!below) return channelsOf(UNMEASURED_COLOUR);
  const above = HEAT_STOPS.find((stop) => stop.level > level) ?? below;
  const [share, to] = [MathUtils.inverseLerp(below.level, above.level, level), channelsOf(above.colour)];
  return channelsOf(below.colour).map((from, channel) => MathUtils.lerp(from, to[channel], share));
}

function channelsOf(colour: string): number[] {
  return [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
}
