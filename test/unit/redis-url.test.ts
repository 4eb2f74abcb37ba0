import fc from "fast-check";
import { expect, test } from "vitest";
import { readRedisUrl } from "../../src/farm/queue/redis-url.js";

test.each<[string, object]>([
  ["redis://farm", { host: "farm", port: 6379, db: 0, isSecure: false, password: "other", address: "redis://farm" }],
  [
    "redis://ann@farm:7000/2",
    { username: "ann", password: "other", port: 7000, db: 2, address: "redis://farm:7000/2" },
  ],
  ["redis://ann:@farm", { username: "ann", password: "other" }],
  ["redis://ann:own@farm", { username: "ann", password: "own" }],
  ["redis://:100%sure^@farm", { password: "100%sure^" }],
  ["redis://:50%@farm", { password: "50%" }],
  ["redis://:a%2Fb%25@farm", { password: "a/b%" }],
  ["redis://a@b.c:d@e:f@farm", { username: "a@b.c", password: "d@e:f", host: "farm" }],
  [" REDISS://[::1]:6380/\r\n", { host: "::1", port: 6380, isSecure: true }],
  ["redis://farm?password=a@b&db=3&family=6", { password: "a@b", address: "redis://farm/3", options: { family: 6 } }],
])("%j is read", (text, expected) => {
  expect(readRedisUrl(text, "other")).toMatchObject(expected);
});

test.each(["redis://:HU/SH@farm", "redis://ann:12/HUSH@farm", "redis://ann:12#HUSH@farm", "redis://:a@HU?SH@farm"])(
  "%s is refused with the way out",
  (text) => expect(() => readRedisUrl(text, undefined)).toThrow(/^The user or the password .* %2F, %3F and %23/),
);

test("any password arrives if it is encoded, and none changes the address if it is not", () => {
  const passwords = fc.string({ unit: fc.constantFrom(..."%/?#@:&=[] \\1aFé"), minLength: 1 });
  const property = fc.property(passwords, (password) => {
    expect(readRedisUrl(`redis://ann:${encodeURIComponent(password)}@farm`, "other").password).toBe(password);
    const read = () => readRedisUrl(`redis://ann:${password}@farm`, undefined).address;
    if (/[/?#]/.test(password)) expect(read).toThrow("has a /, ? or #");
    else expect(read()).toBe("redis://farm");
  });
  fc.assert(property, { seed: 14, numRuns: 500 });
});
