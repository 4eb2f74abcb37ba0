import { readFileSync } from "node:fs";
import { Argument, Command, CommanderError, Option } from "commander";
import { ClipwrightError, EXIT_STATUS, systemCode } from "../diagnostics/failure.js";
import { inPackage } from "../package/in-package.js";
import { openReporter } from "./open-reporter.js";
import {
  type Flags,
  LIVE_REPORTERS,
  outFlag,
  reporterFlag,
  SERVING_FLAGS,
  specFlag,
  withBlenderFlag,
  withBuildFlags,
  withBundleFlags,
  withCharacterFlags,
  withProjectFlags,
  withReportFlags,
  withServingFlags,
  withSourceFlags,
  withWorkerFlags,
} from "./options.js";
import type { PreviewFlags } from "./preview.js";
import { diagnosticText } from "./text.js";
import type { WatchFlags } from "./watch.js";

const { version, description } = JSON.parse(readFileSync(inPackage("package.json"), "utf8"));
const program = new Command("clipwright").description(description).version(version).exitOverride();

// Each command imports its code when it runs, so that it does not wait for the other commands' code to load.
program
  .command("init")
  .description("start a project")
  .argument("[folder]", "where", ".")
  .addOption(specFlag().default("none"))
  .action(async (folder: string, { spec }: { spec: string }) => (await import("./init.js")).init(folder, spec));

withReportFlags(withBuildFlags(program.command("build")))
  .description("build characters into bundles, and publish them with a manifest")
  .option("--shard <i/n>", "build only one share of the characters, as in 2/5, for merge to join")
  .option("--costs <file>", "make the shares even, by the costs that the last merge wrote there")
  .option("--queue <url>", "hand the work to workers, through this Redis")
  .action(async (paths: string[], { reporter, ...flags }: Flags) => {
    const { build } = await import("../farm/farm-build.js");
    const onEvent = await openReporter(reporter, flags);
    process.exitCode = (await build({ ...flags, paths, onEvent })).status;
  });

withServingFlags(withBuildFlags(program.command("watch"), LIVE_REPORTERS))
  .description("build, then rebuild what changes at every save, with a live preview")
  .addOption(new Option("--no-preview", "serve no preview").conflicts(SERVING_FLAGS))
  .option("--end-with-input", "stop when standard input ends, for a program that runs the watch")
  .action(async (paths: string[], flags: WatchFlags) => {
    process.exitCode = await (await import("./watch.js")).watch(paths, flags);
  });

withServingFlags(withProjectFlags(program.command("preview")))
  .description("show what is published in a browser")
  .addOption(outFlag())
  .addOption(new Option("--export <dir>", "write the preview as a static site").conflicts(SERVING_FLAGS))
  .action(async (flags: PreviewFlags) => (await import("./preview.js")).preview(flags));

withBlenderFlag(program.command("addon"))
  .description("install Clipwright's panel in Blender or its add-on in a Godot project, or remove it")
  .addOption(new Option("--godot <folder>", "the Godot project, in place of Blender").conflicts("blender"))
  .addArgument(new Argument("[action]", "what to do").choices(["install", "remove"]).default("install"))
  .action(async (action: "install" | "remove", { godot, ...flags }: Flags & { godot?: string }) => {
    if (godot !== undefined) await (await import("./godot-addon.js")).godotAddon(action, godot);
    else process.exitCode = await (await import("./addon.js")).addon(action, flags);
  });

withBuildFlags(program.command("check"))
  .description("check characters against the game's rules, and publish nothing")
  .option("--update-baseline", "record the present findings, so that --strict fails only on new ones")
  .action(async (paths: string[], { reporter, ...flags }: Flags) => {
    const { check } = await import("../commands/check.js");
    process.exitCode = (await check({ ...flags, paths, onEvent: await openReporter(reporter, flags) })).status;
  });

withBundleFlags(program.command("inspect"))
  .description("show coverage, where each clip came from, and frame data")
  .argument("[character]", "its id, source file or folder (default: a line for each)")
  .argument("[state]", "one state or clip, in full")
  .option("--csv", "print frame data for a spreadsheet")
  .action(async (character: string | undefined, state: string | undefined, flags: Flags) => {
    process.exitCode = await (await import("./inspect.js")).inspect(character, state, flags);
  });

withSourceFlags(program.command("hurtboxes"))
  .description("propose hurtboxes that fit a character's skin, as YAML for its settings")
  .argument("<character>", "its id, source file or folder")
  .action(async (character: string, flags: Flags) => {
    process.exitCode = await (await import("./hurtboxes.js")).hurtboxes(character, flags);
  });

withSourceFlags(program.command("actions"))
  .description("save clips that come from libraries as actions in a new .blend file, to polish them")
  .argument("<character>", "its id, .blend file or folder")
  .argument("[clips...]", "their names in the game (default: all that come from libraries)")
  .requiredOption("--to <file>", "the .blend file to make")
  .action(async (character: string, clips: string[], flags: Flags & { to: string }) => {
    process.exitCode = await (await import("./actions.js")).actions(character, clips, flags);
  });

withCharacterFlags(program.command("verify"))
  .description("compare the published bundles with the sources' own deformed meshes, on every frame")
  .action(async (paths: string[], { reporter, ...flags }: Flags) => {
    const { verify } = await import("../commands/verify.js");
    const onEvent = await openReporter(reporter, flags);
    process.exitCode = (await verify({ ...flags, paths, onEvent })).status;
  });

program
  .command("diff")
  .description("compare two output folders")
  .argument("<old>", "an output folder")
  .argument("[new]", "a later one, unless the first is a pattern that matches both")
  .addOption(new Option("--format <name>", "how to print it").choices(["text", "markdown", "json"]).default("text"))
  .action(async (before: string, after: string | undefined, { format }: { format: "text" | "markdown" | "json" }) =>
    (await import("./diff.js")).diff(after === undefined ? [before] : [before, after], format),
  );

withProjectFlags(program.command("cache"))
  .description("show the cache, or clear it")
  .addArgument(new Argument("[action]", "what to do").choices(["show", "clear"]).default("show"))
  .action(async (action: string, flags: Flags) => (await import("./cache.js")).cache(action === "clear", flags));

withBlenderFlag(program.command("doctor"))
  .description("say which Blender is used, and what is missing")
  .action(async (flags: Flags) => {
    process.exitCode = await (await import("./doctor.js")).doctor(flags);
  });

withReportFlags(withProjectFlags(program.command("merge")))
  .description("join the output folders of a run's shards")
  .argument("<shards...>", "the folder of each shard")
  .option("--costs <file>", "keep what each character cost there, for the next run's shards")
  .addOption(outFlag())
  .addOption(reporterFlag())
  .action(async (shards: string[], { reporter, ...flags }: Flags) => {
    const { merge } = await import("../farm/merge.js");
    process.exitCode = (await merge({ ...flags, shards, onEvent: await openReporter(reporter, flags) })).status;
  });

withWorkerFlags(program.command("worker"))
  .description("do the work of builds that use a queue, until stopped")
  .requiredOption("--queue <url>", "the Redis to take jobs from")
  .addOption(reporterFlag(LIVE_REPORTERS))
  .action(async (flags: Flags & { queue: string }) => {
    process.exitCode = await (await import("./worker.js")).worker(flags);
  });

// A reader such as `head` may close the pipe early. That must not stop the build half way through publishing.
process.stdout.on("error", (thrown) => {
  if (systemCode(thrown) !== "EPIPE") throw thrown;
});

try {
  await program.parseAsync();
} catch (thrown) {
  if (thrown instanceof CommanderError) {
    process.exitCode = thrown.exitCode === 0 ? 0 : EXIT_STATUS.usage;
  } else if (thrown instanceof ClipwrightError) {
    for (const diagnostic of thrown.diagnostics) console.log(diagnosticText(diagnostic));
    process.exitCode = EXIT_STATUS[thrown.fault];
  } else {
    throw thrown;
  }
}
