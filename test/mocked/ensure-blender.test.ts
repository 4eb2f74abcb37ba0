import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { ensureBlender } from "../../scripts/ensure-blender.mjs";
import { removeFolder, temporaryFolder } from "../support/blender.js";

const { question, fake } = vi.hoisted(() => ({ question: vi.fn(), fake: { root: "" } }));
vi.mock("node:readline/promises", () => ({ createInterface: () => ({ question, close() {} }) }));
// The search is real, but of a machine that has only the fake programs.
vi.mock("../../dist/blender/find-executables.js", async (original) => {
  const real = await original<typeof import("../../src/blender/find-executables.js")>();
  const machine = () => ({ platform: "linux" as const, env: process.env, home: fake.root, root: fake.root });
  return { ...real, findExecutables: () => real.findExecutables(machine()) };
});

// The stand-ins for apt-get and sudo are shell scripts. windows-aliases.test.ts has the case of winget.
describe.skipIf(process.platform === "win32")("with no Blender", () => {
  const INSTALL = "install -y --no-install-recommends blender python3-numpy";
  const terminals = [process.stdin, process.stderr].map((stream) => ({ stream, isTTY: stream.isTTY }));
  const program = (name: string, script: string) =>
    writeFileSync(join(fake.root, name), `#!/bin/sh\n${script}`, { mode: 0o755 });

  beforeEach(() => {
    fake.root = temporaryFolder();
    program("apt-get", `echo "$*" >>"$PATH/log"; [ "$1" = update ] || : >"$PATH/blender"`);
    program("sudo", `printf 'sudo ' >>"$PATH/log"; "$@"`);
    vi.stubEnv("PATH", fake.root);
    vi.stubEnv("CLIPWRIGHT_BLENDER", "");
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    for (const { stream, isTTY } of terminals) stream.isTTY = isTTY;
    removeFolder(fake.root);
  });

  /** With an answer, there is a terminal to give it on. */
  async function ensure(uid: number, answer?: string) {
    vi.spyOn(process, "getuid").mockReturnValue(uid);
    const print = vi.spyOn(console, "error").mockImplementation(() => {});
    for (const { stream } of terminals) stream.isTTY = answer !== undefined;
    question.mockResolvedValue(answer);
    const found = await ensureBlender();
    const log = join(fake.root, "log");
    return { found, ran: existsSync(log) ? readFileSync(log, "utf8") : "", printed: print.mock.calls.join("\n") };
  }

  test("root without a terminal goes ahead, once", async () => {
    await ensure(0);
    expect(await ensure(0)).toMatchObject({ found: true, ran: `update\n${INSTALL}\n` });
  });

  test("another user without a terminal is given the command", async () => {
    expect(await ensure(1000)).toEqual({
      found: false,
      ran: "",
      printed: expect.stringContaining(`sudo apt-get ${INSTALL}`),
    });
  });

  test("a terminal is asked first, even root's", async () => {
    expect(await ensure(0, "")).toMatchObject({ found: false, ran: "" });
    expect(await ensure(1000, "y")).toMatchObject({ found: true, ran: `sudo update\nsudo ${INSTALL}\n` });
  });

  test("a failed install says what else to do", async () => {
    program("apt-get", "exit 1");
    expect(await ensure(0)).toMatchObject({ found: false, printed: expect.stringContaining("blender.org") });
  });
});
