import { dirname, resolve } from "node:path";
import { findConfig } from "../config/project.js";
import type { Listener } from "../session/events.js";
import type { Flags } from "./options.js";
import { buildReporter, jsonReporter } from "./reporters.js";
import { openScreen } from "./screen.js";

/** The reporter for a command that goes through its characters once. */
export async function openReporter(name: Flags["reporter"], flags: Flags): Promise<Listener> {
  if (name === "json") return jsonReporter;
  if (name === "junit") return (await import("./junit-reporter.js")).junitReporter();
  const text = buildReporter(await openScreen());
  if (name !== "github") return text;
  const config = findConfig(flags);
  return (await import("./github-reporter.js")).githubReporter(config ? dirname(config) : resolve("."), text);
}
