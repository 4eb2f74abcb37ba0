// Ends the process if Node's version is outside `engines` in package.json. This file is plain JavaScript, because `npm
// start` runs it before compiling.
import { readFileSync } from "node:fs";

/** @type {string} Alternatives of the forms `^1.2.0` and `>=1.2.0`. */
const range = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).engines.node;
const [major, minor] = process.versions.node.split(".").map(Number);

const allowed = range.split("||").map((text) => {
  const [lowestMajor, lowestMinor] = text
    .replace(/[^\d.]/g, "")
    .split(".")
    .map(Number);
  const isOpen = text.includes(">=");
  return {
    fits: major === lowestMajor ? minor >= lowestMinor : isOpen && major > lowestMajor,
    wording: `${lowestMajor}.${lowestMinor} ${isOpen ? "or anything later" : `or a later ${lowestMajor}.x`}`,
  };
});

if (!allowed.some(({ fits }) => fits)) {
  const needed = allowed.map(({ wording }) => wording).join(", or Node ");
  console.error(`Clipwright does not run on Node ${process.versions.node}. It needs Node ${needed}.`);
  console.error("Install the LTS version from nodejs.org, open a new terminal, and try again.");
  // Status 3 means a fault of the machine.
  process.exit(3);
}
