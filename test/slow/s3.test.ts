import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { SharedCache } from "../../src/cache/shared-cache.js";
import { Store } from "../../src/cache/store.js";
import { awsIsolation } from "../support/aws.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, sha256, snapshot, writeFiles } from "../support/cli.js";
import { READER, type S3Server, s3Environment, startS3, WEED, WRITER } from "../support/s3.js";

describe.skipIf(!WEED)("a shared cache in SeaweedFS", () => {
  const root = temporaryFolder();
  let s3: S3Server;
  let good: Record<string, string>;
  let machines = 0;

  /** Builds a sample with an empty local cache, and expects the same output whatever becomes of the bucket. */
  async function onNewMachine({
    location = `${s3.location}/night builds/é (1)`,
    env = s3.env,
    flags = [] as string[],
  }) {
    const [out, cache] = ["out", "cache"].map((name) => join(root, `${name}-${machines++}`));
    const args = ["build", "characters/sprout", "--out", out, "--cache-dir", cache, ...flags];
    const result = await run(REPO, args, { ...env, CLIPWRIGHT_SHARED_CACHE: location });
    expect(result.status).toBe(0);
    good ??= snapshot(out);
    expect(snapshot(out)).toEqual(good);
    for (const secret of [WRITER, READER].flatMap(Object.values))
      expect(JSON.stringify(result.events)).not.toContain(secret);
    const warnings = result.findings(undefined, "shared-cache").map(({ message }) => message);
    return { jobs: result.of("finished")[0].blenderJobs, warnings };
  }
  const warned = (text: string) => ({ jobs: expect.any(Number), warnings: [expect.stringContaining(text)] });

  beforeAll(async () => {
    s3 = await startS3();
    const { jobs, warnings } = await onNewMachine({});
    expect(jobs).toBeGreaterThan(12);
    expect(warnings).toEqual([]);
  });
  afterAll(async () => {
    vi.unstubAllEnvs();
    await s3?.stop();
    removeFolder(root);
  });

  test("serves a machine that may only read, which sends no job to Blender", async () => {
    const env = s3Environment(s3.endpoint, READER);
    expect(await onNewMachine({ env, flags: ["--shared-cache-read-only"] })).toEqual({ jobs: 0, warnings: [] });
  });

  test("serves a machine whose keys are in a profile", async () => {
    const keys = `aws_access_key_id = ${READER.accessKey}\naws_secret_access_key = ${READER.secretKey}`;
    writeFiles(root, { "aws/credentials": `[farm]\n${keys}\n` });
    const env = { ...awsIsolation(s3.endpoint, join(root, "aws")), AWS_PROFILE: "farm" };
    expect(await onNewMachine({ env, flags: ["--shared-cache-read-only"] })).toEqual({ jobs: 0, warnings: [] });
  });

  test("a wrong secret, a missing bucket and a refused write each give one warning", async () => {
    const wrong = s3Environment(s3.endpoint, { ...WRITER, secretKey: READER.secretKey });
    expect(await onNewMachine({ env: wrong })).toEqual(warned("403 SignatureDoesNotMatch"));
    const reader = s3Environment(s3.endpoint, READER);
    expect(await onNewMachine({ env: reader, location: "s3://absent" })).toEqual(warned("404 NoSuchBucket"));
    expect(await onNewMachine({ env: reader, location: `${s3.location}/new` })).toEqual(warned("403 AccessDenied"));
  });

  test("damaged objects are made again and replaced", async () => {
    const location = `${s3.location}/damaged`;
    await onNewMachine({ location });
    const listing = await (await s3.request("?list-type=2&prefix=damaged/")).text();
    const names = listing.match(/(?<=<Key>)[^<]+/g) ?? [];
    expect(names.length).toBeGreaterThan(30);
    for (const [index, name] of names.entries())
      await s3.request(`/${name}`, { method: "PUT", body: index % 2 ? "" : "not an entry" });
    expect(await onNewMachine({ location })).toEqual(warned("damaged"));
    expect(await onNewMachine({ location })).toEqual({ jobs: 0, warnings: [] });
  });

  test("an entry of 200 MB goes there and back", async () => {
    for (const [name, value] of Object.entries(s3.env)) vi.stubEnv(name, value);
    const stores = ["from", "to"].map((name) => new Store(join(root, name)));
    const settings = { location: s3.location, readOnly: false, timeoutSeconds: 10 };
    const [from, to] = stores.map((store) => new SharedCache(settings, store));
    const [key, payload] = ["ab".repeat(32), randomBytes(200e6)];
    await stores[0].put(key, { meta: "large", payload });
    expect(await to.has(key)).toBe(false);
    await from.upload(key);
    expect(await to.has(key)).toBe(true);
    expect(sha256((await to.download(key))?.payload ?? Buffer.of())).toBe(sha256(payload));
    await Promise.all([from.close(), to.close()]);
  });
});
