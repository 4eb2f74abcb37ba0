import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
import type { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { openLibrary } from "../../../runtime/library.js";
import { loadCharacter, type ThreeCharacter } from "../../../three/index.js";
import { ktx2Loader } from "./ktx2.js";
import { MANIFEST_URL, timeToRetry } from "./server.js";

/**
 * Loads a character's published build. A load may fail for a reason that passes, such as a stopped watch, so it is
 * tried again. Returns a function that gives up.
 */
export function loadBuild(
  id: string,
  onLoad: (build: ThreeCharacter) => void,
  onError: (message: string) => void,
): () => void {
  let isWanted = true;
  const keepTrying = async (): Promise<void> => {
    for (let failures = 0; isWanted; failures++) {
      try {
        const loaded = await load(id);
        return isWanted ? onLoad(loaded) : loaded.dispose();
      } catch (thrown) {
        if (isWanted) onError((thrown as Error).message);
        await timeToRetry(failures);
      }
    }
  };
  void keepTrying();
  return () => {
    isWanted = false;
  };
}

/** Each build gets its own library, so that an earlier build stays unchanged while it is still shown. */
async function load(id: string): Promise<ThreeCharacter> {
  const library = await openLibrary(MANIFEST_URL, {
    meshoptDecoder: MeshoptDecoder,
    onStale: () => {},
    allPacks: true,
  });
  return loadCharacter(library, id, { configureLoader: (loader) => leaveOutClips(loader.setKTX2Loader(ktx2Loader)) });
}

/**
 * three.js skips the clips. The runtime plays them, and three.js would take longer to read them than the build took to
 * make them.
 */
function leaveOutClips(loader: GLTFLoader): void {
  loader.register((parser) => {
    parser.json.animations = [];
    return { name: "clipwright_no_clips" };
  });
}
