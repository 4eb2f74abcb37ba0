import { Color, DirectionalLight, Fog, HemisphereLight, PMREMGenerator, type Scene, type WebGLRenderer } from "three";
import { RoomEnvironment } from "three/examples/jsm/environments/RoomEnvironment.js";

const BACKGROUND = 0x2b2f38;
const SHADOW_TEXELS = 1024;
const ENVIRONMENT_TEXELS = 64;

/**
 * Adds a key light with a shadow, a rim light, and a room for metals to reflect. Returns a function that fits the
 * lights to a character's height.
 */
export function light(scene: Scene, renderer: WebGLRenderer): (height: number) => void {
  const [key, rim] = [new DirectionalLight(0xfff4e6, 1.9), new DirectionalLight(0xcfe0ff, 1.1)];
  scene.add(key, rim, new HemisphereLight(0xffffff, 0x555566, 0.7));
  scene.background = new Color(BACKGROUND);
  const generator = new PMREMGenerator(renderer);
  scene.environment = generator.fromScene(new RoomEnvironment(), 0.04, 0.1, 100, { size: ENVIRONMENT_TEXELS }).texture;
  scene.environmentIntensity = 0.35;
  generator.dispose();
  renderer.shadowMap.enabled = key.castShadow = true;
  key.shadow.mapSize.setScalar(SHADOW_TEXELS);
  key.shadow.radius = 2;
  key.shadow.intensity = 0.8;

  return (height) => {
    key.position.set(-2, 4, 1.5).multiplyScalar(height);
    rim.position.set(2, 1.5, -2).multiplyScalar(height);
    const reach = 2 * height;
    Object.assign(key.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, far: 10 * height });
    key.shadow.camera.near = height / 10;
    key.shadow.camera.updateProjectionMatrix();
  };
}

/** Fades the floor out behind the point that the camera looks at, however far away that point is. */
export function fadeBeyond(scene: Scene, distance: number, height: number): void {
  const near = distance + 3 * height;
  scene.fog = Object.assign(scene.fog ?? new Fog(BACKGROUND), { near, far: 3 * near });
}
