import { computed, effect, untracked } from "@preact/signals";
import { type Box3, Group, MathUtils, NeutralToneMapping, Scene, Vector3, WebGLRenderer } from "three";
import { CSS2DRenderer } from "three/examples/jsm/renderers/CSS2DRenderer.js";
import type { Place } from "../../../runtime/place.js";
import { build, bundleHash, previousBuild } from "../model/builds.js";
import { chosen, view } from "../model/choices.js";
import { isLive, liveFrame } from "../model/live.js";
import { atRest } from "../model/sequence.js";
import type { LiveFrame } from "../model/session.js";
import {
  character,
  moment,
  moments,
  nextState,
  position,
  previousMoments,
  state,
  stateName,
} from "../model/showing.js";
import { hitboxMeshes, hurtboxMeshes } from "./box-meshes.js";
import { Cameras } from "./cameras.js";
import { CharacterGroup } from "./character-group.js";
import { hasMesh, height, motionOutline, restOutline } from "./extent.js";
import { bonePoints } from "./joints.js";
import { fadeBeyond, light } from "./lighting.js";
import { cornersOf } from "./outline.js";
import { Overlays, rootPath } from "./overlays.js";
import { Scenery } from "./scenery.js";
import type { StageAccess, StagePart } from "./stage-part.js";

// These are shares of the character's height.
const SOCKET_SIZE = 0.07;
const HANGING_DROP = 0.7;
const UP = new Vector3(0, 1, 0);
const ORIGIN: Place = { x: 0, y: 0, z: 0, yaw: 0 };

const path = computed(() => (character.value ? rootPath(character.value, moments.value) : []));
const shownId = computed(() => character.value?.id);
const facingAngle = computed(() => (view.facesLeft.value ? Math.PI : 0));
const hangs = computed(() => state.value?.scenery?.kind === "ledge");
const drop = computed(() => (hangs.value ? height.peek() * HANGING_DROP : 0));
/**
 * This value changes when the motion may be somewhere else, so the cameras must be fitted again. A save does not change
 * it.
 */
const framing = computed(() =>
  [isLive.value, stateName.value, nextState.value?.state, chosen.airborne.value, facingAngle.value].join(),
);

interface Shown {
  pose: Float32Array;
  place: Place;
}

/** The 3D view. It draws only when something has changed. The constructor throws if there is no WebGL. */
export class Stage {
  readonly #renderer = new WebGLRenderer({ antialias: true });
  readonly #labels = new CSS2DRenderer();
  readonly #scene = new Scene();
  /** Turns round with the character's facing. */
  readonly #turntable = new Group();
  readonly #characters = new CharacterGroup();
  readonly #scenery = new Scenery();
  readonly #overlays = new Overlays();
  #isDrawDue = false;
  readonly #cameras = new Cameras(this.#renderer.domElement, () => this.#drawSoon());
  /** How far the cameras have been lowered for a character that hangs below the origin. */
  #lowered = 0;

  readonly #rooms: (() => Box3 | undefined)[];

  constructor(element: HTMLElement, parts: readonly StagePart[]) {
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#labels.domElement.className = "labels";
    element.append(this.#renderer.domElement, this.#labels.domElement);
    this.#scene.add(this.#turntable.add(this.#characters, this.#scenery, this.#overlays));
    const fitLights = light(this.#scene, this.#renderer);
    this.#resize(element);
    new ResizeObserver(() => this.#resize(element)).observe(element);

    const access: StageAccess = {
      turntable: this.#turntable,
      canvas: this.#renderer.domElement,
      camera: () => this.#cameras.current,
      drawSoon: () => this.#drawSoon(),
    };
    this.#rooms = parts.flatMap((part) => part(access) ?? []);

    effect(() => fitLights(height.value));
    effect(() => this.#arrangeScenery());
    effect(() => {
      if (shownId.value !== undefined) untracked(() => this.#frameState());
    });
    effect(() => {
      for (const room of this.#rooms) room();
      void framing.value;
      if (!this.#cameras.isPlacedByHand) untracked(() => this.#frameState());
    });
    effect(() => this.#lowerTo(drop.value));
    effect(() => {
      if (view.fittings.value > 0) untracked(() => this.#cameras.fit(this.#inUse()));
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
      fadeBeyond(this.#scene, this.#cameras.distance, height.value);
      this.#renderer.render(this.#scene, this.#cameras.current);
      this.#labels.render(this.#scene, this.#cameras.current);
      // Says what is on the screen, for the tests and the benchmark.
      Object.assign(this.#renderer.domElement.dataset, {
        bundle: build.value ? bundleHash(build.value) : "",
        drawn: drawnText(),
        scenery: this.#scenery.name,
      });
    });
  }

  #pose(): void {
    const own = character.value;
    this.#turntable.rotation.y = facingAngle.value;
    this.#characters.use(build.value, previousBuild.value);
    this.#characters.showNeighbours(view.neighbours.value ? moments.value : [], position.value);
    this.#overlays.wipe();
    const shown = liveFrame.value ? this.#showLive(liveFrame.value) : this.#showMoment();
    if (!own || !shown) return;
    const { pose, place } = shown;
    if (view.skeleton.value || !hasMesh.value) this.#overlays.drawSkeleton(own, pose, place);
    if (view.sockets.value) this.#overlays.drawSockets(own, pose, place, SOCKET_SIZE * height.value);
    if (view.path.value) this.#overlays.drawPath(path.value);
    if (chosen.finding.value) this.#overlays.markBone(own, pose, place, chosen.finding.value);
  }

  #showMoment(): Shown | undefined {
    const own = character.value;
    const now = own && state.value?.play !== "none" ? (moment.value ?? atRest(own)) : undefined;
    const before = view.ghost.value ? previousMoments.value : [];
    const pose = this.#characters.show(now, before[Math.min(position.value, before.length - 1)]);
    this.#scenery.passUnder(ORIGIN);
    if (now && view.hurtboxes.value) for (const mesh of hurtboxMeshes(now)) this.#overlays.add(mesh);
    if (now && view.hitboxes.value) for (const mesh of hitboxMeshes(now)) this.#overlays.add(mesh);
    return now && pose && { pose, place: now.place };
  }

  /** The view follows the character by keeping it at the origin, where the lights are, and moving the floor. */
  #showLive({ pose, hit, ...frame }: LiveFrame): Shown {
    const travelled = view.inPlace.value ? ORIGIN : frame.place;
    const place = { ...ORIGIN, yaw: travelled.yaw };
    this.#characters.showPose(pose, place);
    this.#scenery.passUnder(travelled);
    if (hit.weight > 0) this.#overlays.drawBlow(place.yaw + MathUtils.degToRad(hit.degrees), hit.weight, height.value);
    return { pose, place };
  }

  #arrangeScenery(): void {
    const own = character.value;
    const bones = own ? bonePoints(own, moments.value.slice(0, 1)) : [];
    this.#scenery.arrange(state.value?.scenery, own?.data.values ?? {}, height.value, bones);
  }

  /** Uses the same view for every state, so that states can be compared, unless the character would leave that view. */
  #frameState(): void {
    this.#cameras.fit(this.#inUse(), this.#turned(restOutline.value));
    this.#lowered = drop.value;
  }

  /** Points on the stage, around everything that has to be seen. */
  #inUse(): Vector3[] {
    const rooms = this.#rooms.flatMap((room) => room() ?? []);
    return this.#turned([...motionOutline(), ...rooms.flatMap(cornersOf)]);
  }

  #turned(points: readonly Vector3[]): Vector3[] {
    return points.map((point) => point.clone().applyAxisAngle(UP, facingAngle.value));
  }

  #lowerTo(metres: number): void {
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

function drawnText(): string {
  if (liveFrame.value) return `${shownId.value} controller ${liveFrame.value.number}`;
  return moment.value ? `${shownId.value} ${moment.value.state} ${moment.value.frame}` : "";
}
