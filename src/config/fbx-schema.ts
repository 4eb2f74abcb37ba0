import * as z from "zod";
import { FBX_ENGINES, type FbxEngine } from "../format/manifest.js";

export interface FbxSettings {
  engine: FbxEngine;
  meshName: string;
  clipName: string;
  rootMotion: boolean;
}

const engine = z.enum(FBX_ENGINES);
const RULE = "letters, digits, _, - and @, with no folder and no .fbx";

export const fbxSchema = z.union([
  engine,
  z.strictObject({
    engine,
    meshName: z
      .string()
      .regex(/^(?:[\w@-]|\{character\})+$/, `It may hold {character}, ${RULE}`)
      .describe("The skeletal mesh's file. Default: SK_{character}.")
      .optional(),
    clipName: z
      .string()
      .regex(/^(?=.*\{clip\})(?:[\w@-]|\{character\}|\{clip\})+$/, `It needs {clip}, and may hold {character}, ${RULE}`)
      .describe("Each clip's file. Default: AN_{character}_{clip}.")
      .optional(),
    rootMotion: z
      .boolean()
      .describe("Adds a root joint that carries the clips' extracted root motion. Default: false.")
      .optional(),
  }),
]);

export function resolveFbx(configured: z.infer<typeof fbxSchema>): FbxSettings {
  const own = typeof configured === "string" ? { engine: configured } : configured;
  return {
    engine: own.engine,
    meshName: own.meshName ?? "SK_{character}",
    clipName: own.clipName ?? "AN_{character}_{clip}",
    rootMotion: own.rootMotion ?? false,
  };
}
