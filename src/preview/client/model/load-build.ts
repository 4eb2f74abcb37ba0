import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
import type { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { openLibrary } from "../../../runtime/library.js";
import { loadCharacter, type ThreeCharacter } from "../../../three/index.js";
import { ktx2Loader } from "./ktx2.js";
import { MANIFEST_URL } from "./server.js";

/** Each build gets its own library, so that an earlier build stays unchanged while it is still shown. */
export async function loadBuild(id: string): Promise<ThreeCharacter> {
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
