// Loaded into a build, and into each Node process that the build starts. Each process keeps the microseconds of
// processor time that all its threads have used in a file of its own, in the folder BENCH_PROCESSOR_TIMES.
import { openSync, writeSync } from "node:fs";
import { join } from "node:path";

const file = openSync(join(process.env.BENCH_PROCESSOR_TIMES ?? ".", String(process.pid)), "w");

function record() {
  const { user, system } = process.cpuUsage();
  writeSync(file, String(user + system), 0);
}

process.on("exit", record);
// The process that reads a shared folder is killed when it is not needed, so it records its time at every answer.
if (process.send) {
  process.send = new Proxy(process.send, {
    apply(send, _, message) {
      record();
      return Reflect.apply(send, process, message);
    },
  });
}
