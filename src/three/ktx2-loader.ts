/** The loader of KTX2 textures, for a game that brings none. It is imported only when a bundle has such a texture. */

import { KTX2Loader } from "three/examples/jsm/loaders/KTX2Loader.js";

type Renderer = Parameters<KTX2Loader["detectSupport"]>[0];

interface Context {
  getExtension(name: string): { loseContext?(): void } | null;
}

declare const document: { createElement(name: "canvas"): Canvas } | undefined;
declare const OffscreenCanvas: new (width: number, height: number) => Canvas;

interface Canvas {
  getContext(kind: "webgl2"): Context | null;
}

let shared: Promise<KTX2Loader> | undefined;

/** All characters share one, since each has its own workers. */
export function sharedKtx2Loader(): Promise<KTX2Loader> {
  shared ??= start().catch((cause) => {
    shared = undefined;
    const fix = "Give the loader a KTX2Loader of your own, with configureLoader.";
    throw new Error(`three.js's transcoder for KTX2 textures could not be loaded. ${fix}`, { cause });
  });
  return shared;
}

/** It is started here because GLTFLoader only logs a texture's failure, and shows the model without it. */
async function start(): Promise<KTX2Loader> {
  const loader = new KTX2Loader();
  detectFormats(loader);
  await loader.init();
  return loader;
}

/** Tells the loader which formats this GPU has, with no need of the game's renderer. */
export function detectFormats(loader: KTX2Loader): void {
  const canvas = typeof document === "undefined" ? new OffscreenCanvas(1, 1) : document.createElement("canvas");
  const context = canvas.getContext("webgl2");
  const get = (name: string) => context?.getExtension(name);
  const extensions = { get, has: (name: string) => Boolean(get(name)) };
  loader.detectSupport({ extensions, capabilities: { isWebGL2: true } } as unknown as Renderer);
  get("WEBGL_lose_context")?.loseContext?.();
}
