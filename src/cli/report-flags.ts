import type { Command } from "commander";

export function withReportFlags(command: Command): Command {
  return command
    .option("--report <dir>", "write report.json and report.md there")
    .option("--previous <dir>", "the output that the report compares with (default: what out held before)");
}
