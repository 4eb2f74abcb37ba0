import { stemOf } from "../discovery/formats.js";

/** Names that a program gives to a take, which say nothing about the motion. */
const DEFAULT_NAME =
  /^(|mixamo\.com|(unreal |default )?take[ _]?\d*|anim(ation|stack)?[ _]?\d*|scene|default|clip|motion|base ?layer|untitled|c4d animation take|(armature|key|\w*rig)?action)(\.\d+)?$/i;
const LAYER_NAME = /^(base ?layer|layer ?\d+|.*base ?animation)$/i;

/**
 * The clips' names for a file's takes. A file that has been through Blender has takes such as `Armature|Walk|Layer0`,
 * with one of its `nodes` before the take's own name.
 */
export function takeNames(takes: readonly string[], path: string, nodes: readonly string[]): string[] {
  const own = takes.map((take) => ownName(take, nodes));
  if (own.length === 1 && (DEFAULT_NAME.test(own[0]) || nodes.some((node) => own[0] === `${node}Action`)))
    return [stemOf(path)];
  return own.map((name, index) => (own.indexOf(name) === own.lastIndexOf(name) ? name : takes[index]) || stemOf(path));
}

/** A glTF file's only animation keeps its whole name, unless that says nothing. */
export function loneTakeName(take: string, path: string): string {
  const parts = take.split("|");
  return DEFAULT_NAME.test(ownName(take, parts.slice(0, 1))) ? stemOf(path) : take;
}

function ownName(take: string, nodes: readonly string[]): string {
  const parts = take.split("|");
  if (parts.length > 2 && LAYER_NAME.test(parts[parts.length - 1])) parts.pop();
  while (parts.length > 1 && (parts[0] === "Armature" || nodes.includes(parts[0]))) parts.shift();
  return parts.join("|");
}
