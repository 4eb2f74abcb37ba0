import { type Command, InvalidArgumentError, Option } from "commander";
import { SKINS } from "../config/export-settings.js";
import type { ProjectOptions } from "../config/project.js";
import { PROFILES } from "../gltf/packers.js";
import { SPEC_NAMES } from "../spec/presets.js";

const REPORTERS = ["text", "json", "junit", "github"] as const;
/** The reporters for a command that never ends, and so cannot print a summary. */
export const LIVE_REPORTERS = ["text", "json"];

export interface Flags extends Omit<ProjectOptions, "cwd"> {
  explain?: boolean;
  reporter?: (typeof REPORTERS)[number];
}

export function withProjectFlags(command: Command): Command {
  return command
    .option("--config <file>", "the config (default: pipeline.config.ts, if there is one)")
    .option("--cache-dir <dir>", "where the cache is (default: .clipwright/cache)");
}

export function withBlenderFlag(command: Command): Command {
  return withProjectFlags(command).option("--blender <exe>", "the Blender to use (or set CLIPWRIGHT_BLENDER)");
}

export function withWorkerFlags(command: Command): Command {
  return withBlenderFlag(command)
    .option("--jobs <n>", "Blenders to run at once (default: one for each core, up to 8)", wholeNumber)
    .option("--shared-cache <location>", "a folder or s3://bucket/prefix (or set CLIPWRIGHT_SHARED_CACHE)");
}

export function withSourceFlags(command: Command): Command {
  return withWorkerFlags(command)
    .option("--shared-cache-read-only", "take from the shared cache, and add nothing to it")
    .addOption(specFlag());
}

export function withBundleFlags(command: Command): Command {
  return withSourceFlags(command).addOption(
    new Option("--skin <name>", "Blender's largest weights, or a fit to its mesh").choices(SKINS),
  );
}

export function withCharacterFlags(command: Command, reporters?: readonly string[]): Command {
  return withBundleFlags(command)
    .argument("[paths...]", "characters, each a source file or a folder (default: all of the project's)")
    .addOption(outFlag())
    .option("--strict", "fail a character on warnings too")
    .addOption(reporterFlag(reporters));
}

export function withBuildFlags(command: Command, reporters?: readonly string[]): Command {
  return withCharacterFlags(command, reporters)
    .addOption(new Option("--profile <name>", "core glTF, or smaller with meshopt").choices(PROFILES))
    .option("--explain", "say why each thing was rebuilt");
}

export function withReportFlags(command: Command): Command {
  return command
    .option("--report <dir>", "write report.json and report.md there")
    .option("--previous <dir>", "the output that the report compares with (default: what out held before)");
}

export function specFlag(): Option {
  return new Option("--spec <name>", "the states of characters that name no spec").choices(SPEC_NAMES);
}

export function outFlag(): Option {
  return new Option("--out <dir>", "where bundles are published (default: out)");
}

export function reporterFlag(reporters: readonly string[] = REPORTERS): Option {
  return new Option("--reporter <name>", "how to report; json prints one event to a line").choices(reporters);
}

export const SERVING_FLAGS = ["port", "host", "open"];

export function withServingFlags(command: Command): Command {
  return command
    .option("--port <n>", "the preview's port, or the first free one after it (default: 5270)", portNumber)
    .option("--host <address>", "the address to serve on (default: 127.0.0.1, this machine only)")
    .option("--open", "open the preview in a browser");
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, from 1.");
  return Number(text);
}
