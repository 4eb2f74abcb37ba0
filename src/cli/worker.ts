import { printable, timeText } from "../diagnostics/display.js";
import { ClipwrightError, EXIT_STATUS } from "../diagnostics/failure.js";
import { count, list } from "../diagnostics/wording.js";
import { startWorker, type WorkerEvent } from "../farm/queue/worker.js";
import type { ExitStatus } from "../session/events.js";
import { colors } from "./colors.js";
import { onStop } from "./on-stop.js";
import type { Flags } from "./options.js";
import { printJson } from "./reporters.js";
import { clockText } from "./text.js";

export async function worker({ queue, reporter, ...options }: Flags & { queue: string }): Promise<ExitStatus> {
  const stopped = new Promise<void>(onStop);
  try {
    const running = await startWorker(queue, options, reporter === "json" ? printJson : printEvent);
    await stopped;
    await running.close();
    return 0;
  } catch (thrown) {
    if (reporter !== "json" || !(thrown instanceof ClipwrightError)) throw thrown;
    for (const diagnostic of thrown.diagnostics) printJson({ event: "diagnostic", ...diagnostic });
    return EXIT_STATUS[thrown.fault];
  }
}

function printEvent(event: WorkerEvent): void {
  if (event.event === "took") return;
  if (event.event === "ready") {
    const scope =
      event.blenders.length > 0 ? `for Blender ${list(event.blenders)}` : "for sources that need no Blender";
    console.log(`Taking ${count(event.jobs, "job")} at a time from ${event.queue}, ${scope}.`);
    return;
  }
  const time = clockText();
  if (event.event === "diagnostic") {
    console.log(`${time}  ${colors.yellow(event.code)}  ${printable(`${event.message} ${event.fix}`)}`);
    return;
  }
  const what = printable(
    [event.work, event.file, event.pieces > 1 && count(event.pieces, "piece")].filter(Boolean).join(", "),
  );
  const line =
    event.event === "failed"
      ? `${colors.red("failed")}  ${what}: ${printable(event.reason)}`
      : `${event.refused > 0 ? colors.yellow("refused") : colors.green("done")}  ${what}  ${colors.dim(timeText(event.ms))}`;
  console.log(`${time}  ${line}`);
}
