/** The child process that converts one image. */

import { messageOf } from "../diagnostics/failure.js";
import type { Conversion, ConvertedImage } from "./convert-image.js";
import type { ImageFile } from "./picture.js";

export interface EncoderTask {
  file: ImageFile;
  conversion: Conversion;
}

/** It is `broken` if the packages did not load or the process ended, and `failed` if they refused the image. */
export type EncoderResult = ({ kind: "done" } & ConvertedImage) | { kind: "failed" | "broken"; reason: string };

export type EncoderReply = EncoderResult | { kind: "progress"; done: number; total: number };

const send = (reply: EncoderReply): void => void process.send?.(reply);

function sendFault(kind: "failed" | "broken", thrown: unknown): void {
  send({ kind, reason: messageOf(thrown).trim().split("\n")[0] });
}

process.on("message", ({ file, conversion }: EncoderTask) => {
  import("./convert-image.js").then(
    ({ convertImage }) =>
      convertImage(file, conversion, (done, total) => send({ kind: "progress", done, total })).then(
        (image) => send({ kind: "done", ...image }),
        (thrown) => sendFault("failed", thrown),
      ),
    (thrown) => sendFault("broken", thrown),
  );
});
// Ctrl+C reaches this process too. Its parent ends it, and so does not take that for a crash.
process.on("SIGINT", () => {});
