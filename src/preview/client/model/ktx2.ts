import { KTX2Loader } from "three/examples/jsm/loaders/KTX2Loader.js";
import { detectFormats } from "../../../three/ktx2-loader.js";

/**
 * The transcoder makes functions from text, which the page's policy forbids. A worker that starts from a blob has the
 * page's policy, and one that starts from a file does not. So the transcoder is run from a file.
 */
class PageKtx2Loader extends KTX2Loader {
  #started?: Promise<void>;

  override parse(...request: Parameters<KTX2Loader["parse"]>): ReturnType<KTX2Loader["parse"]> {
    if (!this.workerConfig) detectFormats(this);
    return super.parse(...request);
  }

  override init(): Promise<void> {
    this.#started ??= super.init().then(() => {
      this.workerSourceURL = `ktx2-worker.js#${this.workerSourceURL}`;
    });
    return this.#started;
  }
}

export const ktx2Loader = new PageKtx2Loader();
