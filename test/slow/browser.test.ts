import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, seenInChromium } from "../support/browser.js";
import { run } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

// Seen from the side, with the character facing right. `reach` is the rightmost column that is drawn on.
const GAME = `
  import { AmbientLight, OrthographicCamera, Scene, WebGLRenderer } from "three";
  import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
  import { openLibrary } from "clipwright/runtime";
  import { loadCharacter } from "clipwright/three";

  const library = await openLibrary("out/manifest.json", { meshoptDecoder: MeshoptDecoder });
  const fighter = (await loadCharacter(library, "brawler")).createInstance({ defaultState: "Idle" });
  const scene = new Scene().add(fighter.object, new AmbientLight(0xffffff, 3));
  const camera = new OrthographicCamera(-1, 1, 2, 0);
  camera.position.x = -5;
  camera.lookAt(0, 0, 0);
  const renderer = new WebGLRenderer({ alpha: true });
  renderer.setSize(200, 200);

  const look = () => {
    renderer.render(scene, camera);
    const gl = renderer.getContext();
    const pixels = new Uint32Array(200 * 200);
    gl.readPixels(0, 0, 200, 200, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
    const drawn = [...pixels.keys()].filter((index) => pixels[index] !== 0);
    return { drawn: drawn.length, colours: new Set(pixels).size, reach: Math.max(...drawn.map((index) => index % 200)) };
  };
  const idle = look();
  fighter.player.play("Jab");
  fighter.update(3 / 60);
  window.seen = { idle, jab: look(), window: fighter.player.window.name };`;

test.skipIf(!CHROMIUM)(
  "in Chromium, a compact bundle loads by URL, is drawn with its texture, and punches",
  async () => {
    const flags = ["--spec", "platform-fighter", "--profile", "compact"];
    expect((await run(root, ["build", join(REPO, "characters/brawler"), ...flags])).status).toBe(0);
    const { idle, jab, window } = await seenInChromium<Record<string, Record<string, number>>>(root, GAME);
    expect(window).toBe("active");
    // A pixel is a centimetre.
    expect(idle.drawn).toBeGreaterThan(2000);
    expect(idle.colours).toBeGreaterThan(5);
    expect(jab.reach - idle.reach).toBeGreaterThan(15);
  },
);
