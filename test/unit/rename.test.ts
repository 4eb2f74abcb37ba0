import { expect, test, vi } from "vitest";
import { renameWithRetries } from "../../src/cache/rename.js";

const failing = (code: string) => Object.assign(new Error(code), { code });

test.each(["EPERM", "EBUSY", "EACCES"])("a rename that fails for a moment with %s goes through", async (code) => {
  const attempt = vi
    .fn(async () => {})
    .mockRejectedValueOnce(failing(code))
    .mockRejectedValueOnce(failing(code));
  await renameWithRetries("from", "to", attempt);
  expect(attempt.mock.calls).toEqual(Array(3).fill(["from", "to"]));
});

test("a file that stays locked fails in the end", async () => {
  const attempt = vi.fn(async () => {}).mockRejectedValue(failing("EBUSY"));
  await expect(renameWithRetries("from", "to", attempt)).rejects.toThrow("EBUSY");
});

test("any other failure is not tried again", async () => {
  const attempt = vi.fn(async () => {}).mockRejectedValue(failing("ENOSPC"));
  await expect(renameWithRetries("from", "to", attempt)).rejects.toThrow("ENOSPC");
  expect(attempt).toHaveBeenCalledOnce();
});
