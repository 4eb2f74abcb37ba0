import { once } from "node:events";
import { cpSync, mkdirSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, run, snapshot, writeFiles } from "../support/cli.js";
import { REDIS, REDIS_PASSWORD, startCluster, startRedis, startWorker, tellRedis } from "../support/farm.js";
import { tool } from "../support/machine.js";
import { writeRoster } from "../support/roster.js";
import { freePorts } from "../support/serving.js";
import { eventually } from "../support/watching.js";

const OPENSSL = tool("openssl");
const root = temporaryFolder();
const project = join(root, "project");
const certificate = join(root, "certificate.pem");
const TRUSTING = { NODE_EXTRA_CA_CERTS: certificate };
let alone: Record<string, string>;
let builds = 0;

async function redisWith(...flags: string[]) {
  const redis = await startRedis(root, undefined, flags);
  onTestFinished(redis.stop);
  return redis;
}

async function hire(url: string, env = {}) {
  const worker = await startWorker(root, url, [], env);
  onTestFinished(async () => void (await worker.stop("SIGKILL")));
  const errors = () => worker.events.flatMap((event) => (event.event === "diagnostic" ? [event.message] : []));
  return Object.assign(worker, { errors });
}

async function build(url?: string, env = {}) {
  const [out, cache, shared] = ["out", "cache", "shared"].map((name) => join(root, `${name}-${builds}`));
  builds++;
  mkdirSync(shared);
  const queue = url ? ["--queue", url, "--shared-cache", shared] : [];
  const { status, findings } = await run(project, ["build", "--out", out, "--cache-dir", cache, ...queue], env);
  return { status, findings: findings(), files: snapshot(out) };
}

/** What a worker that cannot start prints. */
async function refusalOf(url: string, env = {}): Promise<string> {
  const starting = clipwright(project, ["worker", "--queue", url, "--jobs", "1"], env);
  starting.stdout.on("data", (chunk) => /Taking/.test(chunk) && starting.kill());
  const { exitCode, all } = await starting;
  expect([exitCode, all]).toEqual([3, expect.stringContaining("no-queue")]);
  expect(all).not.toContain(REDIS_PASSWORD);
  return all;
}

describe.skipIf(!REDIS || !OPENSSL)("Redis as farms run it", () => {
  beforeAll(async () => {
    await writeRoster(join(root, "roster"), 1);
    writeFiles(project, { "pipeline.config.ts": "export default { limits: { workerWaitSeconds: 20 } };" });
    cpSync(join(root, "roster/c000.blend"), join(project, "characters/c000.blend"));
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key.pem";
    await execa(OPENSSL ?? "", [...request.split(" "), "-out", certificate], { cwd: root });
    alone = (await build()).files;
    expect(Object.keys(alone)).toContain("manifest.json");
  });
  afterAll(() => removeFolder(root));

  test("a user takes the password from the environment, or from the URL with a bare %", async () => {
    const { port } = await redisWith(..."--user ann on >100%sure ~* +@all".split(" "));
    await Promise.all([
      hire(`redis://ann@127.0.0.1:${port}`, { CLIPWRIGHT_QUEUE_PASSWORD: "100%sure" }),
      hire(`redis://ann:100%sure@127.0.0.1:${port}`),
    ]);
    expect(await tellRedis(port, "ZCARD clipwright:offers")).toBe("2");
  });

  test("TLS sends the server's name, and checks the certificate", async () => {
    const names: string[] = [];
    const server = createServer({
      SNICallback(name, done) {
        names.push(name);
        done(new Error("No such site."));
      },
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    writeFiles(root, { "impatient.config.ts": "export default { limits: { workerWaitSeconds: 1 } };" });
    const ask = (url: string) => clipwright(root, ["worker", "--config", "impatient.config.ts", "--queue", url]);
    await ask(`rediss://localhost:${(server.address() as AddressInfo).port}?family=4`);
    expect(new Set(names)).toEqual(new Set(["localhost"]));

    const [port] = await freePorts(1);
    await redisWith(...tlsFlags(port));
    expect((await ask(`rediss://localhost:${port}?family=4`)).all).toContain("SELF_SIGNED");
  });

  test("a worker that Redis refuses says why, and never that it is ready", async () => {
    const { port, url } = await redisWith(..."--user ann on nopass ~clipwright:* +@all".split(" "));
    expect(await refusalOf(`redis://ann@127.0.0.1:${port}`)).toContain("NOPERM");
    expect(await refusalOf(`${url}/99`)).toContain("DB index is out of range");
    const forgetful = await redisWith("--rename-command", "HELLO", "", "--rename-command", "AUTH", "");
    await refusalOf(forgetful.url);
  });

  test("later errors are told once, and a refused worker rests, and then works again", async () => {
    const redis = await redisWith();
    const worker = await hire(redis.url);
    await tellRedis(redis.port, "ACL SETUSER default resetkeys ~clipwright:*");
    await eventually(() => expect(worker.errors()).toContainEqual(expect.stringContaining("NOPERM")));
    await tellRedis(redis.port, "ACL SETUSER default ~* -xread");
    expect(await build(redis.url)).toMatchObject({
      status: 0,
      files: alone,
      findings: [{ severity: "warning", code: "queue-error", message: expect.stringContaining("xread") }],
    });
    const refusals = /errorstat_NOPERM:count=(\d+)/.exec(await tellRedis(redis.port, "INFO errorstats"));
    expect(Number(refusals?.[1])).toBeLessThan(100);

    await redis.stop();
    await eventually(() => expect(worker.errors()).toContainEqual(expect.stringContaining("ECONNREFUSED")));
    expect(await worker.stop()).toBe(0);
    expect(worker.errors()).toEqual([...new Set(worker.errors())]);
  });

  test("a cluster behind TLS gives the same bytes, through the restart of its nodes", async () => {
    const ports = await freePorts(3);
    const cluster = await startCluster(root, (node) => [...tlsFlags(ports[node]), "--tls-cluster", "yes"]);
    onTestFinished(async () => void (await cluster.stop()));
    const [first, second] = ports.map((port) => `rediss://:${REDIS_PASSWORD}@localhost:${port}?family=4`);
    const worker = await hire(first, TRUSTING);
    let restarted: Promise<unknown> | undefined;
    worker.onEvent = (event) => {
      if (event.event === "took" && event.work === "inspect") restarted ??= Promise.all([0, 1, 2].map(cluster.restart));
    };
    expect(await build(second, TRUSTING)).toEqual({ status: 0, findings: [], files: alone });
    expect(await restarted).toHaveLength(3);
    await cluster.stop();
    expect(await worker.stop()).toBe(0);
  });
});

function tlsFlags(port: number): string[] {
  const files = ["--tls-cert-file", certificate, "--tls-ca-cert-file", certificate, "--tls-key-file", "key.pem"];
  return ["--tls-port", String(port), "--tls-auth-clients", "no", ...files];
}
