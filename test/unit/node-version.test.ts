import { join } from "node:path";
import { execa } from "execa";
import subset from "semver/ranges/subset.js";
import { expect, onTestFinished, test } from "vitest";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CLI, snapshot, writeFiles } from "../support/cli.js";
import { read } from "../support/source-text.js";

function runAs(version: string, args: string[], cwd = REPO) {
  const disguise = `data:text/javascript,Object.defineProperty(process.versions, "node", { value: "${version}" })`;
  return execa(process.execPath, ["--import", disguise, ...args], { cwd, reject: false, all: true, stdin: "ignore" });
}

test("every package that is installed with Clipwright, or that compiles it, runs on every Node in engines", () => {
  const { engines } = JSON.parse(read("package.json"));
  const packages: Record<string, { dev?: boolean; engines?: { node?: string } }> = JSON.parse(
    read("package-lock.json"),
  ).packages;
  const needed = Object.entries(packages).filter(
    ([path, { dev }]) => !dev || /\/(vite|rolldown|typescript)$/.test(path),
  );
  expect(needed.map(([path]) => path)).toContain("node_modules/vite");
  const narrower = needed.filter(([, entry]) => !subset(engines.node, entry.engines?.node ?? "*"));
  expect(narrower.map(([path]) => path)).toEqual([]);
});

test.each(["18.20.4", "20.18.3", "21.7.3", "22.11.0"])("the command refuses Node %s", async (version) => {
  const { exitCode, all } = await runAs(version, [CLI, "--version"]);
  expect([exitCode, all.split("\n")[0]]).toEqual([
    3,
    `Clipwright does not run on Node ${version}. It needs Node 20.19 or a later 20.x, or Node 22.12 or anything later.`,
  ]);
});

test.each(["20.19.0", "22.12.0", "23.0.0", "24.1.0"])("the command runs on Node %s", async (version) => {
  expect(await runAs(version, [CLI, "--version"])).toMatchObject({ exitCode: 0, stderr: "" });
});

test.each(["set-up.mjs", "compile.mjs"])("%s refuses before it installs or deletes anything", async (name) => {
  const folder = temporaryFolder();
  onTestFinished(() => removeFolder(folder));
  writeFiles(folder, { "dist/kept.js": "" });
  const { exitCode, all } = await runAs("22.11.0", [join(REPO, "scripts", name)], folder);
  expect([exitCode, all]).toEqual([3, expect.stringContaining("nodejs.org")]);
  expect(Object.keys(snapshot(folder))).toEqual([join("dist", "kept.js")]);
});
