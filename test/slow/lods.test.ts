import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Mesh, type Object3D, OrthographicCamera, PerspectiveCamera, Triangle, Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { diffOutputs } from "../../src/commands/diff/diff-outputs.js";
import { type BuildEvent, build } from "../../src/index.js";
import { openLibrary } from "../../src/runtime/index.js";
import { loadCharacter } from "../../src/three/index.js";
import { withoutTextures } from "../support/against-mixer.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, seenInChromium } from "../support/browser.js";
import { clipwright, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { type Figure, NO_BLENDER } from "../support/gltf-figure.js";
import { loadInThree } from "../support/three-player.js";
import { BORDER_HEIGHT, cornersAt, surfaceDistance, TUBE_TRIANGLES, trianglesAt, tubeFigure } from "../support/tube.js";
import { gltfErrors } from "../support/validate-gltf.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const SHARES = [0.5, 0.25];
const LODS = `export:\n  lods: [${SHARES}]`;

async function built(name: string, settings = LODS, figure = tubeFigure(), options: Parameters<typeof build>[0] = {}) {
  const cwd = join(root, name);
  writeFiles(cwd, {
    "characters/hero/character.yaml": settings,
    "characters/hero/hero.glb": await figure.glb(),
  });
  const events: BuildEvent[] = [];
  await build({
    cwd,
    blender: NO_BLENDER.CLIPWRIGHT_BLENDER,
    ...options,
    explain: true,
    onEvent: (event) => events.push(event),
  });
  const findings = events.filter((event) => event.event === "diagnostic");
  const { data, glb } = readPublished(join(cwd, "out"), "hero");
  const made = events.flatMap((event) => (event.event === "explain" ? `${event.kind}: ${event.subject}` : []));
  return { cwd, made, findings, glb, data, lods: data.lods ?? [], player: await loadInThree(glb) };
}

type Built = Awaited<ReturnType<typeof built>>;

/** In millimetres, at the height of each clip. */
async function measured({ player }: Built, level: number, clips: (string | undefined)[] = ["Bend", "Puff"]) {
  let worst = 0;
  for (const clip of clips) {
    player.pose(clip, 0.1);
    worst = Math.max(
      worst,
      surfaceDistance(await trianglesAt(player, "Body", 0), await trianglesAt(player, "Body", level)),
    );
  }
  return worst * 1000;
}

async function expectTrueErrors(result: Built): Promise<void> {
  for (const level of [1, 2]) {
    const [stored, seen] = [result.lods[level].errorMm, await measured(result, level)];
    expect(stored).toBeGreaterThan(seen * 0.85 - 0.5);
    expect(stored).toBeLessThan(seen * 1.15 + 0.5);
  }
}

/** The edges that only one triangle has, by their ends' positions. */
function openEdges(triangles: readonly Triangle[]): Vector3[][] {
  const open = new Map<string, Vector3[]>();
  for (const { a, b, c } of triangles) {
    for (const ends of [
      [a, b],
      [b, c],
      [c, a],
    ]) {
      const [from, to] = ends.map((end) => end.toArray().map((x) => Math.round(x * 1e5)));
      if (!open.delete(`${to} ${from}`)) open.set(`${from} ${to}`, ends);
    }
  }
  return [...open.values()];
}

describe.each(["standard", "compact"] as const)("in the %s profile", (profile) => {
  let result: Built;
  beforeAll(async () => {
    result = await built(profile, LODS, tubeFigure(), { profile });
  });

  test("the bundle is valid, a plain loader draws all of it, and each level has its share", async () => {
    const { glb, data, lods, player, findings } = result;
    expect([await gltfErrors(glb), findings, data.formatVersion]).toEqual([[], [], 1]);
    expect(player.meshesOf("Body").reduce((sum, { geometry }) => sum + (geometry.index?.count ?? 0), 0)).toBe(
      TUBE_TRIANGLES * 3,
    );
    for (const [level, share] of [1, ...SHARES].entries()) {
      const { length } = await trianglesAt(player, "Body", level);
      expect(lods[level].triangles).toBe(length);
      expect(length / TUBE_TRIANGLES).toBeLessThanOrEqual(share);
      expect(length / TUBE_TRIANGLES).toBeGreaterThan(share * 0.9);
    }
  });

  test("the stored errors are those that three.js shows in the clips", () => expectTrueErrors(result));

  test("the joint and the morph keep their rings", async () => {
    // A simplifier that sees only the tube at rest is off by 56 mm at the joint, and by 80 mm at the ridge.
    expect(await measured(result, 2)).toBeLessThan(25);
  });

  test("no crack opens, and no triangle crosses the UV seam or the border between the materials", async () => {
    const { player } = result;
    player.pose();
    const heights = openEdges(await trianglesAt(player, "Body", 2)).flatMap((ends) =>
      ends.map(({ y }) => y.toFixed(3)),
    );
    expect(new Set(heights)).toEqual(new Set(["1.000", "2.000"]));
    for (const [part, mesh] of player.meshesOf("Body").entries()) {
      const { uv, position } = mesh.geometry.attributes;
      for (const corners of await cornersAt(player, mesh, 2)) {
        const us = corners.map((vertex) => uv.getX(vertex));
        expect(Math.max(...us) - Math.min(...us)).toBeLessThan(0.5);
        const middle = corners.reduce((sum, vertex) => sum + position.getY(vertex), 0) / 3;
        expect(middle > BORDER_HEIGHT).toBe(part === 1);
      }
    }
  });
});

test("an exact skin's correctives count in the error, and fitting them again simplifies nothing", async () => {
  const settings = `${LODS}\n  skin: exact\n  weightsPerVertex: 1`;
  const result = await built("exact", settings);
  expect(result.data.skin?.morphs).toBeGreaterThan(0);
  await expectTrueErrors(result);
  const { made } = await built("exact", settings, tubeFigure({ bendDegrees: 40 }));
  expect(made).toContain("packed meshes: the exact skin");
  expect(made.filter((step) => /^(simplified|levels)/.test(step))).toEqual([]);
});

test("a changed key measures only its clip, and ends as a clean build does", async () => {
  const { cwd, lods } = await built("keys", LODS);
  const { made } = await built("keys", LODS, tubeFigure({ bendDegrees: 150 }));
  expect(made.filter((step) => /simplified|levels|packed/.test(step))).toEqual(["error of the levels: Bend"]);
  const clean = await built("clean", LODS, tubeFigure({ bendDegrees: 150 }));
  expect(clean.lods[2].errorMm).toBeGreaterThan(lods[2].errorMm);
  expect(snapshot(join(cwd, "out"))).toEqual(snapshot(join(clean.cwd, "out")));
});

test("two meshes keep the edge that they share, and only a mesh that has changed is simplified again", async () => {
  const split = (ridge: number): Figure => {
    const figure = tubeFigure();
    const [lower, upper] = figure.body.getMesh()?.listPrimitives() ?? [];
    figure.body.getMesh()?.removePrimitive(upper);
    figure
      .node("Neck", figure.armature)
      .setSkin(figure.body.getSkin())
      .setMesh(figure.document.createMesh().addPrimitive(upper));
    lower.listTargets()[0].getAttribute("POSITION")?.setElement(20, [0, 0, ridge]);
    return figure;
  };
  const { player } = await built("two", "export: { lods: [0.15] }", split(0));
  player.pose();
  const both = [...(await trianglesAt(player, "Body", 1)), ...(await trianglesAt(player, "Neck", 1))];
  expect(openEdges(both).filter(([{ y }]) => y > 1.01 && y < 1.99)).toEqual([]);
  expect(
    (await built("two", "export: { lods: [0.15] }", split(0.01))).made.filter((step) => step.startsWith("simplified")),
  ).toEqual(["simplified mesh: Body"]);
});

test("a mirrored costume has levels too, which face outward", async () => {
  const figure = tubeFigure();
  figure.node("Horn", figure.head).setScale([-1, 1, 1]).setMesh(figure.body.getMesh());
  const { player, lods } = await built("costume", `${LODS}\ncostumes: { horned: { objects: [Horn] } }`, figure);
  expect(lods[2].triangles).toBeLessThanOrEqual(2 * TUBE_TRIANGLES * 0.25);
  for (const mesh of player.meshesOf("Horn")) {
    const { position, normal } = mesh.geometry.attributes;
    const level = await cornersAt(player, mesh, 2);
    expect(level.length).toBeLessThan((await cornersAt(player, mesh, 0)).length / 2);
    for (const corners of level) {
      const facing = new Triangle(
        ...corners.map((vertex) => new Vector3().fromBufferAttribute(position, vertex)),
      ).getNormal(new Vector3());
      expect(facing.dot(new Vector3().fromBufferAttribute(normal, corners[0]))).toBeGreaterThan(0);
    }
  }
});

test("a flat-shaded mesh is simplified", async () => {
  const figure = tubeFigure();
  for (const primitive of figure.body.getMesh()?.listPrimitives() ?? []) {
    const corners = [...(primitive.getIndices()?.getArray() ?? [])];
    const facing = corners.flatMap((_, at) => {
      const quad = corners.slice(at - (at % 6)).slice(0, 2);
      const [a, b] = quad.map(
        (vertex) => new Vector3(...(primitive.getAttribute("NORMAL")?.getElement(vertex, []) ?? [])),
      );
      return a.add(b).normalize().toArray();
    });
    for (const accessor of [...primitive.listAttributes(), ...primitive.listTargets()[0].listAttributes()]) {
      const values = corners.flatMap((vertex) => accessor.getElement(vertex, []));
      accessor.setArray(
        accessor.getArray() instanceof Uint8Array ? Uint8Array.from(values) : Float32Array.from(values),
      );
    }
    primitive.setIndices(null).setAttribute("NORMAL", figure.accessor("VEC3", facing));
  }
  const result = await built("flat", LODS, figure);
  expect(result.lods[2].triangles).toBeLessThanOrEqual(TUBE_TRIANGLES * 0.25);
  await expectTrueErrors(result);
});

test("a share that cannot be reached is reported, and shares out of order are refused", async () => {
  const { findings, lods, cwd } = await built("low", "export: { lods: [0.5, 0.001] }");
  expect(findings).toMatchObject([
    { code: "lod-unreached", message: expect.stringMatching(`^Level 2 has ${lods[2].triangles} triangles.*"Body"`) },
  ]);
  writeFiles(cwd, { "characters/hero/character.yaml": "export: { lods: [0.25, 0.5] }" });
  const refused = await run(cwd, ["build"], NO_BLENDER);
  expect(refused.findings()).toMatchObject([
    { severity: "error", line: 1, message: expect.stringContaining("less than the one before") },
  ]);
});

test("inspect lists the levels, verify passes, and diff sees them added", async () => {
  const [without, { cwd, lods }] = [await built("without", "{}"), await built("with")];
  expect([without.data.lods, JSON.stringify(without.player.json).includes("lods")]).toEqual([undefined, false]);
  const { stdout } = await clipwright(cwd, ["inspect", "hero"], NO_BLENDER);
  expect(stdout).toMatch(new RegExp(`^2 +${lods[2].triangles} +25% +${lods[2].errorMm.toFixed(1)} mm$`, "m"));
  expect((await run(cwd, ["verify"], NO_BLENDER)).status).toBe(0);
  expect(await diffOutputs(join(without.cwd, "out"), join(cwd, "out"))).toMatchObject([
    {
      clipsMoved: [],
      frameData: [{ path: ["lods"], old: null, new: { triangles: lods.map(({ triangles }) => triangles) } }],
    },
  ]);
});

/** What a renderer would draw, between the calls that it makes on each mesh. */
function trianglesDrawn(object: Object3D): number {
  let indices = 0;
  for (const mesh of object.getObjectsByProperty("isMesh", true) as Mesh[]) {
    Reflect.apply(mesh.onBeforeRender, mesh, []);
    indices += Math.min(mesh.geometry.drawRange.count, mesh.geometry.index?.count ?? 0);
    Reflect.apply(mesh.onAfterRender, mesh, []);
  }
  return indices / 3;
}

describe("an instance", () => {
  async function loaded(name: string) {
    const { cwd, lods } = await built(name);
    const library = await openLibrary((path) => readFile(join(cwd, "out", path)));
    const hero = await loadCharacter(library, "hero", { configureLoader: withoutTextures });
    return { library, hero, lods, instance: hero.createInstance() };
  }

  test("takes the level whose error is under a pixel, and keeps it at the limit", async () => {
    const { instance, lods } = await loaded("choice");
    const camera = new PerspectiveCamera(50);
    const levelFrom = (distance: number): number => {
      camera.position.set(0, 1.5, distance);
      instance.chooseLod(camera, 1000);
      return instance.lod;
    };
    const pixelsOf = (level: number): number => {
      camera.updateMatrixWorld();
      const [low, high] = [0, lods[level].errorMm / 1000].map((up) => new Vector3(0, 1.5 + up, 0.1).project(camera).y);
      return (high - low) * 500;
    };
    let distance = 200;
    while (levelFrom(distance) === 2) distance *= 0.99;
    expect(pixelsOf(2)).toBeGreaterThan(0.8);
    expect(pixelsOf(2)).toBeLessThan(1.02);
    const finer = instance.lod;
    expect([1.05, 0.99, 1.1, 1.3].map((factor) => levelFrom(distance * factor))).toEqual([finer, finer, finer, 2]);
    expect(levelFrom(0.2)).toBe(0);
    instance.object.scale.setScalar(2);
    expect([levelFrom(distance * 1.5) < 2, levelFrom(distance * 3)]).toEqual([true, 2]);
    instance.object.scale.setScalar(1);

    // At a zoom of 1, a pixel is as large as the last level's error.
    const half = lods[2].errorMm / 2;
    const flat = new OrthographicCamera(-half, half, half, -half);
    const levelAt = (zoom: number, pixels?: number): number => {
      Object.assign(flat, { zoom }).updateProjectionMatrix();
      instance.chooseLod(flat, 1000, pixels);
      return instance.lod;
    };
    expect([levelAt(0.95), levelAt(1.05) < 2, levelAt(1.05, 2)]).toEqual([2, true, 2]);
  });

  test("keeps a forced level through rebuilds, and shares its geometry", async () => {
    const { library, hero, instance } = await loaded("reload");
    const [mesh, other] = [instance, hero.createInstance()].map(
      ({ object }) => object.getObjectByProperty("isMesh", true) as Mesh,
    );
    expect(mesh.geometry).toBe(other.geometry);
    instance.lod = 2;
    const levels = [];
    for (const settings of ["export: { lods: [0.5] }", "{}", LODS]) {
      const { lods } = await built("reload", settings);
      await library.refresh();
      instance.update(0);
      levels.push(instance.lod);
      expect(trianglesDrawn(instance.object)).toBe(lods[instance.lod]?.triangles ?? TUBE_TRIANGLES);
    }
    expect(levels).toEqual([1, 0, 2]);
    expect(() => Object.assign(instance, { lod: 0.5 })).toThrow("whole number");
  });
});

const GAME = `
  import { DirectionalLight, PerspectiveCamera, Scene, WebGLRenderer } from "three";
  import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
  import { openLibrary } from "clipwright/runtime";
  import { loadCharacter } from "clipwright/three";

  const hero = await loadCharacter(await openLibrary("out/manifest.json", { meshoptDecoder: MeshoptDecoder }), "hero");
  const [first, second] = [hero.createInstance(), hero.createInstance()];
  const scene = new Scene().add(first.object, new DirectionalLight());
  const camera = new PerspectiveCamera(50, 1, 0.1, 1000);
  const renderer = new WebGLRenderer();
  renderer.setSize(200, 200);
  const drawn = () => {
    for (const instance of [first, second]) instance.chooseLod(camera, renderer.domElement.height);
    renderer.render(scene, camera);
    return renderer.info.render.triangles;
  };

  camera.position.set(0, 1.5, 0.5);
  const near = drawn();
  const geometries = [renderer.info.memory.geometries];
  first.object.position.z = -100;
  const far = drawn();
  scene.add(second.object);
  const both = drawn();
  geometries.push(renderer.info.memory.geometries);

  scene.remove(second.object);
  renderer.shadowMap.enabled = true;
  scene.traverse((part) => (part.castShadow = true));
  const shadowed = drawn();
  for (const each of [first, second, hero]) each.dispose();
  geometries.push(renderer.info.memory.geometries);
  window.seen = { near, far, both, shadowed, geometries };`;

test.skipIf(!CHROMIUM)("in Chromium, fewer triangles are drawn from far away, from the same buffers", async () => {
  const { cwd, lods } = await built("browser", LODS, tubeFigure(), { profile: "compact" });
  const far = lods[2].triangles;
  expect(await seenInChromium(cwd, GAME)).toEqual({
    near: TUBE_TRIANGLES,
    far,
    both: TUBE_TRIANGLES + far,
    shadowed: far * 2,
    geometries: [2, 2, 0],
  });
});
