import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { REPO } from "./blender.js";

/** What Ajv finds wrong by one of the package's JSON Schemas. */
export function schemaErrors(name: string, value: unknown): unknown[] {
  const schema = JSON.parse(readFileSync(join(REPO, `schemas/${name}.schema.json`), "utf8"));
  const validate = new Ajv({ strictTypes: false }).compile(schema);
  validate(value);
  return validate.errors ?? [];
}
