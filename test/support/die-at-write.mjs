// Loaded with --import. Sends this process SIGKILL at the DIE_AT_WRITE-th change that it makes to `out`.
import { writeFileSync } from "node:fs";
import files from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";

let left = Number(process.env.DIE_AT_WRITE);

for (const name of ["mkdir", "writeFile", "rename", "rm", "rmdir"]) {
  const original = files[name];
  files[name] = (path, ...rest) => {
    if (String(path).startsWith(resolve("out")) && --left === 0) {
      if (name === "writeFile") writeFileSync(path, rest[0].slice(0, rest[0].length >> 1));
      process.kill(process.pid, "SIGKILL");
    }
    return original(path, ...rest);
  };
}
syncBuiltinESMExports();
