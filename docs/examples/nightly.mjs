// Copy this beside pipeline.config.ts. It builds that project, wherever it is started from, and keeps each day's report.
import { fileURLToPath } from "node:url";
import { build } from "clipwright";

const report = `reports/${new Date().toISOString().slice(0, 10)}`;
const { status, succeeded, failed } = await build({ cwd: fileURLToPath(new URL(".", import.meta.url)), report });
console.log(`Status ${status}: ${succeeded.length} built, ${failed.length} failed. See ${report}/report.md.`);
process.exitCode = status;
