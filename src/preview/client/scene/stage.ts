import { computed, effect } from "@preact/signals";
import { Box3, Group, NeutralToneMapping, Scene, Vector3, WebGLRenderer } from "three";
import { CSS2DRenderer } from "three/examples/jsm/renderers/CSS2DRenderer.js";
import { build, bundleHash, previousBuild } from "../model/builds.js";
import { chosen, view } from "../model/choices.js";
import { createPoser } from "../model/sequence.js";
import { character, moment, moments, position, previousMoments, state } from "../model/showing.js";
import { Cameras } from "./cameras.js";
import { Cast } from "./cast.js";
import { bonePoints } from "./joints.js";
import { light } from "./lighting.js";
import { Overlays, rootPath } from "./overlays.js";
import { Scenery } from "./scenery.js";

const SMALLEST_METRES = 0.01;
const FRAMES_FITTED = 30;
// As shares of the character's height.
const SOCKET_SIZE = 0.07;
const HANGING_DROP = 0.7;

const restBox = computed(() => (build.value ? new Box3().setFromObject(build.value.createModel()) : new Box3()));
const height = computed(() => Math.max(SMALLEST_METRES, ...restBox.value.getSize(new Vector3())));
const path = computed(() => (character.value ? rootPath(character.value, moments.value) : []));
const shownId = computed(() => character.value?.id);
const hangs = computed(() => state.value?.scenery?.kind === "ledge");

/** The 3D view. It draws only when something has changed. Throws where there is no WebGL. */
export class Stage {
  readonly #renderer = new WebGLRenderer({ antialias: true });
  readonly #labels = new CSS2DRenderer();
  readonly #scene = new Scene();
  /** Turns round with the character's facing. */
  readonly #turntable = new Group();
  readonly #cast = new Cast();
  readonly #scenery = new Scenery();
  readonly #overlays = new Overlays();
  #isDrawDue = false;
  readonly #cameras = new Cameras(this.#renderer.domElement, () => this.#drawSoon());
  /** How far the cameras have been lowered for a character that hangs below the origin. */
  #lowered = 0;

  constructor(element: HTMLElement) {
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#labels.domElement.className = "labels";
    element.append(this.#renderer.domElement, this.#labels.domElement);
    this.#scene.add(this.#turntable.add(this.#cast, this.#scenery, this.#overlays));
    const fitLights = light(this.#scene, this.#renderer);
    this.#resize(element);
    new ResizeObserver(() => this.#resize(element)).observe(element);

    effect(() => fitLights(height.value));
    effect(() => this.#arrangeScenery());
    effect(() => {
      if (shownId.value === undefined) return;
      this.#lowered = 0;
      this.#cameras.fit(restBox.peek());
      this.#lowerFor(hangs.peek());
    });
    effect(() => this.#lowerFor(hangs.value));
    effect(() => {
      if (view.fittings.value > 0) this.#cameras.fit(this.#motionBox());
    });
    effect(() => {
      this.#pose();
      this.#cameras.use(view.isSideOn.value);
      this.#drawSoon();
    });
  }

  #drawSoon(): void {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      this.#renderer.render(this.#scene, this.#cameras.current);
      this.#labels.render(this.#scene, this.#cameras.current);
      // Says what is on the screen, for the tests and the benchmark.
      Object.assign(this.#renderer.domElement.dataset, {
        bundle: build.value ? bundleHash(build.value) : "",
        drawn: moment.value ? `${shownId.value} ${moment.value.state} ${moment.value.frame}` : "",
        scenery: this.#scenery.name,
      });
    });
  }

  #pose(): void {
    const [own, now] = [character.value, state.value?.play === "none" ? undefined : moment.value];
    this.#turntable.rotation.y = view.facesLeft.value ? Math.PI : 0;
    this.#cast.use(build.value, previousBuild.value);
    this.#cast.showNeighbours(view.neighbours.value ? moments.value : [], position.value);
    const before = view.ghost.value ? previousMoments.value : [];
    const pose = this.#cast.show(now, before[Math.min(position.value, before.length - 1)]);
    this.#overlays.wipe();
    if (!own || !now || !pose) return;
    if (view.skeleton.value) this.#overlays.drawSkeleton(own, pose, now.place);
    if (view.sockets.value) this.#overlays.drawSockets(own, pose, now.place, SOCKET_SIZE * height.value);
    if (view.path.value) this.#overlays.drawPath(path.value);
    if (chosen.bone.value !== undefined) this.#overlays.markBone(own, pose, now.place, chosen.bone.value);
  }

  #arrangeScenery(): void {
    const [own, first] = [character.value, moments.value.at(0)];
    const bones = own && first ? bonePoints(own, createPoser(own)(first), first.place) : [];
    this.#scenery.arrange(state.value?.scenery, own?.data.values ?? {}, height.value, bones);
  }

  #motionBox(): Box3 {
    const [own, all] = [character.peek(), moments.peek()];
    if (!own || all.length === 0) return restBox.peek();
    const poseAt = createPoser(own);
    const some = all.filter((_, index) => index % Math.ceil(all.length / FRAMES_FITTED) === 0);
    const points = some.flatMap((each) => bonePoints(own, poseAt(each), each.place));
    this.#turntable.updateMatrix();
    return new Box3()
      .setFromPoints(points)
      .expandByScalar(height.peek() / 10)
      .applyMatrix4(this.#turntable.matrix);
  }

  #lowerFor(isHanging: boolean): void {
    const metres = isHanging ? height.peek() * HANGING_DROP : 0;
    this.#cameras.shift(new Vector3(0, this.#lowered - metres, 0));
    this.#lowered = metres;
  }

  #resize({ clientWidth, clientHeight }: HTMLElement): void {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setSize(clientWidth, clientHeight);
    this.#labels.setSize(clientWidth, clientHeight);
    this.#cameras.resize(clientWidth / Math.max(1, clientHeight));
    this.#drawSoon();
  }
}
