import { MeshoptDecoder } from "meshoptimizer/decoder";
import { AnimationMixer, LoopOnce, type Mesh, type Object3D, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { withoutTextures } from "./against-mixer.js";

/** Loads a bundle as a three.js game would, and poses it with three's own mixer. */
export async function loadInThree(glb: Uint8Array) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  withoutTextures(loader);
  const gltf = await loader.parseAsync(Uint8Array.from(glb).buffer, "");
  const { json } = gltf.parser;
  const nodes: Object3D[] = await gltf.parser.getDependencies("node");
  const mixer = new AnimationMixer(gltf.scene);

  /** By its name in the file, which three may have respelled. */
  const node = (name: string): Object3D | undefined =>
    nodes[json.nodes.findIndex((item: { name: string }) => item.name === name)];
  const meshesOf = (name: string): Mesh[] => {
    const holder =
      nodes[
        json.nodes.findIndex((item: { name: string; mesh?: number }) => item.name === name && item.mesh !== undefined)
      ];
    return [holder, ...(holder?.children ?? [])].filter(
      (item): item is Mesh => (item as Mesh)?.isMesh && (item === holder || !nodes.includes(item)),
    );
  };

  return {
    json,
    gltf,
    node,
    meshesOf,
    duration: (clip: string): number | undefined => gltf.animations.find(({ name }) => name === clip)?.duration,
    /** With no clip, the rest pose. */
    pose(clip?: string, seconds = 0): void {
      mixer.stopAllAction();
      if (clip !== undefined) {
        const found = gltf.animations.find(({ name }) => name === clip);
        if (!found) throw new Error(`The bundle has no clip "${clip}".`);
        const action = mixer.clipAction(found).setLoop(LoopOnce, 1).play();
        action.paused = true;
        action.time = seconds;
        mixer.update(0);
      }
      gltf.scene.updateMatrixWorld(true);
    },
    /** A point on a bone's own axes, in the world. A stretched bone's scale is on its `_scale` joint. */
    point(bone: string, x = 0, y = 0, z = 0): number[] {
      const holder = node(`${bone}_scale`) ?? node(bone);
      if (!holder) throw new Error(`The bundle has no node "${bone}".`);
      return new Vector3(x, y, z).applyMatrix4(holder.matrixWorld).toArray();
    },
    /** A mesh's deformed vertices, in the world. */
    vertices(name: string): Vector3[] {
      return meshesOf(name).flatMap((mesh) =>
        Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) =>
          mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld),
        ),
      );
    },
  };
}

export type ThreePlayer = Awaited<ReturnType<typeof loadInThree>>;
