import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { s3Access } from "../../src/cache/s3-access.js";
import { s3Identity } from "../../src/cache/s3-identity.js";
import { SharedCache } from "../../src/cache/shared-cache.js";
import { Store } from "../../src/cache/store.js";
import { awsIsolation, type Environment } from "../support/aws.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { sha256, writeFiles } from "../support/cli.js";
import { serveOnLoopback } from "../support/serving.js";

const packages = vi.hoisted(() => ({ areInstalled: true }));
vi.mock("../../src/cache/s3-packages.js", () => ({
  importIfInstalled: async (load: () => unknown) => (packages.areInstalled ? load() : undefined),
}));

const KEY = "ab".repeat(32);
const KEYS = { AWS_ACCESS_KEY_ID: "ENVKEY", AWS_SECRET_ACCESS_KEY: "HUSH" };
const ROLE = "arn:aws:iam::123456789012:role/farm";
let root: string;
let origin: string;
/** The requests to the bucket. */
let seen: { key?: string; region?: string; token?: unknown; body: Buffer }[];
let refusal: (key?: string) => [status: number, code: string] | undefined;
/** Answers for STS, SSO and the container's endpoint. */
let issuer: (request: IncomingMessage, body: string, response: ServerResponse) => void;

function stub(environment: Environment): void {
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
}

function machine(timeoutSeconds = 10) {
  const store = new Store(join(root, "local"));
  const warnings: string[] = [];
  const settings = { location: "s3://bucket", readOnly: false, timeoutSeconds };
  const cache = new SharedCache(settings, store, ({ message }) => warnings.push(message));
  onTestFinished(() => cache.close());
  return { store, cache, warnings };
}

const keysOf = (name: string, key: string) => `[${name}]\naws_access_key_id = ${key}\naws_secret_access_key = HUSH\n`;
const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();

beforeEach(async () => {
  [root, seen, refusal, packages.areInstalled] = [temporaryFolder(), [], () => undefined, true];
  issuer = (_, __, response) => response.writeHead(400).end();
  const server = await serveOnLoopback(async (request, response) => {
    const body = await buffer(request);
    if (!request.url?.startsWith("/bucket/")) return issuer(request, String(body), response);
    const [, key, region] = /Credential=(\w+)\/\d+\/([\w-]+)/.exec(request.headers.authorization ?? "") ?? [];
    seen.push({ key, region, token: request.headers["x-amz-security-token"], body });
    const [status, code] = refusal(key) ?? [request.method === "PUT" ? 200 : 404, "NoSuchKey"];
    response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
  });
  onTestFinished(() => server.close());
  origin = server.origin;
  stub({ ...awsIsolation(origin, root), HOME: root });
});
afterEach(() => {
  vi.unstubAllEnvs();
  removeFolder(root);
});

describe.each([
  ["with", true],
  ["without", false],
])("%s AWS's packages", (_, areInstalled) => {
  beforeEach(() => {
    packages.areInstalled = areInstalled;
    stub(KEYS);
  });

  test.each<[number, string]>([
    [400, "RequestTimeout"],
    [500, "InternalError"],
    [429, "TooManyRequests"],
    [520, "ProxyError"],
  ])("an upload that meets %i %s is sent again whole", async (status, code) => {
    refusal = () => (seen.length === 1 ? [status, code] : undefined);
    const { store, cache } = machine(2);
    await store.put(KEY, { meta: 0, payload: Buffer.alloc(200_000, 7) });
    await cache.upload(KEY);
    expect(seen.map(({ body }) => body.length > 200_000 && sha256(body))).toEqual(Array(2).fill(sha256(seen[0].body)));
  });

  test.each([10, 2])("a time limit of %i s outlasts 0.6 s of SlowDown", async (timeoutSeconds) => {
    let until: number | undefined;
    refusal = () => {
      until ??= performance.now() + 600;
      return performance.now() < until ? [503, "SlowDown"] : undefined;
    };
    const { cache, warnings } = machine(timeoutSeconds);
    await Promise.all(Array.from({ length: 50 }, () => cache.fetch(KEY)));
    expect(warnings).toEqual([]);
  });

  test("a store that stays busy is said to be so, and a refusal is not tried again", async () => {
    refusal = () => [503, "SlowDown"];
    await expect(machine(2).cache.has(KEY)).rejects.toThrow("503 SlowDown");
    expect(seen.splice(0)).toHaveLength(areInstalled ? 5 : 3);
    refusal = () => [403, "InvalidAccessKeyId"];
    await expect(machine().cache.has(KEY)).rejects.toThrow("403 InvalidAccessKeyId");
    expect(seen).toHaveLength(1);
  });

  test("keys in the environment win over a profile, and over its region", async () => {
    writeFiles(root, { credentials: keysOf("farm", "FARMKEY"), config: "[profile farm]\nregion = eu-west-1\n" });
    stub({ AWS_PROFILE: "farm" });
    await machine().cache.has(KEY);
    expect(seen).toMatchObject([{ key: "ENVKEY", region: "us-east-1" }]);
  });
});

describe("with no keys in the environment", () => {
  const assumed = (action: string) =>
    `<${action}Response><${action}Result><Credentials><AccessKeyId>ROLEKEY</AccessKeyId>` +
    `<SecretAccessKey>HUSH</SecretAccessKey><SessionToken>token</SessionToken><Expiration>${inSeconds(3600)}</Expiration>` +
    `</Credentials></${action}Result></${action}Response>`;
  const ROLE_FILES = {
    credentials: keysOf("base", "BASEKEY"),
    config: `[default]\nrole_arn = ${ROLE}\nsource_profile = base\n`,
  };

  test("a profile gives the keys and the region", async () => {
    const credentials = keysOf("default", "OTHER") + keysOf("farm", "FARMKEY");
    writeFiles(root, { credentials, config: "[profile farm]\r\nregion = eu-west-1\r\n" });
    stub({ AWS_PROFILE: "farm" });
    await machine().cache.has(KEY);
    stub({ AWS_REGION: "ap-south-1" });
    await machine().cache.has(KEY);
    expect(seen).toMatchObject(["eu-west-1", "ap-south-1"].map((region) => ({ key: "FARMKEY", region })));
  });

  test.each([
    "[default]\nendpoint_url = http://127.0.0.1:9\n",
    "[default]\nservices = own\n[services own]\ns3 =\n  endpoint_url = http://127.0.0.1:9\n",
  ])("a profile gives the server: %j", async (config) => {
    writeFiles(root, { config });
    const { profile } = await s3Identity();
    expect(s3Access("s3://art", {}, profile).baseUrl).toBe("http://127.0.0.1:9/art/");
  });

  test.each(["AssumeRole", "AssumeRoleWithWebIdentity"])("a role is taken once, by %s", async (action) => {
    writeFiles(root, action === "AssumeRole" ? ROLE_FILES : { token: "jwt" });
    if (action !== "AssumeRole") stub({ AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: join(root, "token") });
    const asked: unknown[] = [];
    issuer = (_, body, response) => {
      asked.push(Object.fromEntries(new URLSearchParams(body)));
      response.end(assumed(action));
    };
    const { cache } = machine();
    await Promise.all([1, 2, 3].map(() => cache.has(KEY)));
    expect(asked).toMatchObject([{ Action: action, RoleArn: ROLE }]);
    expect(seen).toMatchObject(Array(3).fill({ key: "ROLEKEY", token: "token" }));
  });

  test("a container's role is asked again after a failure, and when its credentials expire", async () => {
    stub({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${origin}/role` });
    const { cache } = machine();
    await expect(cache.has(KEY)).rejects.toThrow("no AWS credentials were found");
    let issued = 0;
    issuer = (_, __, response) => {
      const keys = { AccessKeyId: `KEY${++issued}`, SecretAccessKey: "HUSH", Token: "token" };
      response.end(JSON.stringify({ ...keys, Expiration: inSeconds(3600) }));
    };
    await cache.has(KEY);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3601_000 });
    onTestFinished(() => void vi.useRealTimers());
    await cache.has(KEY);
    expect(seen.map(({ key }) => key)).toEqual(["KEY1", "KEY2"]);
  });

  test("a profile that is rewritten is read again when its old keys are refused", async () => {
    writeFiles(root, { credentials: keysOf("default", "OLD") });
    const { cache } = machine();
    await cache.has(KEY);
    writeFiles(root, { credentials: keysOf("default", "NEW") });
    refusal = (key) => (key === "OLD" ? [400, "ExpiredToken"] : undefined);
    await cache.has(KEY);
    expect(seen.map(({ key }) => key)).toEqual(["OLD", "OLD", "NEW"]);
  });

  test.each<[string, Record<string, string>, string]>([
    ["no profile", {}, "no profile or role gives any"],
    ["a refused role", ROLE_FILES, "AWS refused the role"],
    ["a role with MFA", { ...ROLE_FILES, config: `${ROLE_FILES.config}mfa_serial = x\n` }, "MFA"],
    ["a program that fails", { config: "[default]\ncredential_process = node --HUSH\n" }, "no AWS credentials"],
    [
      "a lapsed sign-on",
      { config: "[default]\nsso_start_url = x\nsso_region = us-east-1\nsso_account_id = 1\nsso_role_name = r\n" },
      "aws sso login",
    ],
  ])("%s gives one warning that holds no secret", async (_, files, cause) => {
    writeFiles(root, files);
    issuer = (_, __, response) =>
      response
        .writeHead(403)
        .end("<ErrorResponse><Error><Code>AccessDenied</Code><Message>HUSH</Message></Error></ErrorResponse>");
    const { cache, warnings } = machine();
    await Promise.all([1, 2, 3].map(() => cache.fetch(KEY)));
    expect([warnings, seen]).toEqual([[expect.stringContaining(cause)], []]);
    expect(warnings[0]).not.toContain("HUSH");
  });

  test("and without AWS's packages, the warning says what to install", async () => {
    packages.areInstalled = false;
    await expect(machine().cache.has(KEY)).rejects.toThrow(/must both be set.*npm install @aws-sdk/);
  });
});
