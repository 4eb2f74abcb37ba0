/** Takes the JSON out of a .glb or a .gltf, and refuses whatever is not whole glTF 2.0. */

import type * as z from "zod";
import { list } from "../../../diagnostics/wording.js";
import { readGlb } from "../../../format/glb.js";
import { checkReferences } from "./check-references.js";
import { DRACO, isUnderstood } from "./extensions.js";
import { damaged, refuseLfsPointer, unreadable } from "./faults.js";
import { type FileJson, fileSchema } from "./file-json.js";
import { materialsSchema } from "./material-json.js";

export interface Unpacked {
  json: FileJson;
  /** The binary chunk of a .glb. */
  binary?: Uint8Array;
}

const GLB_HEADER_BYTES = 20;
const MOST_DEPTH = 100;
const CUT_OFF = "The file is cut off before its end.";

export function unpackFile(bytes: Buffer): Unpacked {
  if (bytes.length === 0) throw unreadable("The file is empty.");
  refuseLfsPointer(bytes, "This");
  const isGlb = "glTF".startsWith(bytes.toString("latin1", 0, 4));
  const { json: written, binary } = isGlb ? unpackGlb(bytes) : { json: parseText(bytes), binary: undefined };
  if (isDeeperThan(MOST_DEPTH, written)) throw damaged(`its JSON is more than ${MOST_DEPTH} levels deep`);
  const version = (written as { asset?: { version?: unknown } } | null)?.asset?.version;
  if (version === undefined) throw foreign();
  if (!/^2(\.|$)/.test(String(version))) throw otherVersion(String(version));

  const json = checked(fileSchema, written);
  checked(materialsSchema, json);
  refuseUnknownExtensions(json);
  checkReferences(json);
  return { json, binary };
}

/** Later steps copy and hash what is passed on by recursion. */
function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(levels - 1, member));
}

function checked<Json>(schema: z.ZodType<Json>, written: unknown): Json {
  const { data, error } = schema.safeParse(written);
  if (error) throw damaged(`${error.issues[0].path.join(".")} is not as glTF asks (${error.issues[0].message})`);
  return data;
}

function unpackGlb(bytes: Buffer): { json: unknown; binary: Uint8Array } {
  if (bytes.length < GLB_HEADER_BYTES) throw unreadable(CUT_OFF);
  const [version, length] = [bytes.readUInt32LE(4), bytes.readUInt32LE(8)];
  if (version !== 2) throw otherVersion(`${version}.0`);
  if (length > bytes.length) throw unreadable(CUT_OFF);
  try {
    return readGlb(bytes.subarray(0, length));
  } catch {
    throw damaged("its JSON cannot be read");
  }
}

function parseText(bytes: Buffer): unknown {
  if (!/^\s*\{/.test(bytes.toString("utf8", 0, 1024))) throw foreign();
  const text = new TextDecoder().decode(bytes);
  try {
    return JSON.parse(text);
  } catch {
    throw text.trimEnd().endsWith("}") ? damaged("its JSON cannot be read") : unreadable(CUT_OFF);
  }
}

function refuseUnknownExtensions({ extensionsRequired }: FileJson): void {
  if (extensionsRequired.includes(DRACO)) {
    const fix = 'Export it without compression, or unpack it with "npx @gltf-transform/cli copy".';
    throw unreadable("Its meshes are compressed with Draco, for which Clipwright has no decoder.", fix);
  }
  const unknown = extensionsRequired.filter((name) => !isUnderstood(name));
  if (unknown.length > 0)
    throw unreadable(`The file requires ${list(unknown)}, which Clipwright cannot read.`, "Export it without that.");
}

function foreign(): Error {
  return unreadable("This is not a glTF file.", "Export it as glTF 2.0, or rename it so that it is not taken for one.");
}

function otherVersion(version: string): Error {
  return unreadable(`This is glTF ${version}, and only glTF 2.0 can be read.`, "Export it as glTF 2.0.");
}
