/** A handle in the middle of each hitbox moves it across the view, and one on its edge resizes it. */

import { effect } from "@preact/signals";
import { type Camera, Group, Matrix3, Plane, Raycaster, Vector2, Vector3 } from "three";
import { CSS2DObject } from "three/examples/jsm/renderers/CSS2DRenderer.js";
import { view } from "../model/choices.js";
import { type TunedHitbox, toMillimetre, tunedHitboxes } from "../model/hitbox-tuning.js";
import type { Change } from "../model/tuning.js";
import { placementOf } from "./joints.js";
import type { StageAccess, StagePart } from "./stage-part.js";

const LEAST_RADIUS = 0.005;

/** Starts a drag. `changeAt` gets each later place of the pointer. */
type Drag = (press: PointerEvent, changeAt: (pointer: PointerEvent) => Change) => void;

export function hitboxHandles(drag: Drag): StagePart {
  return (stage) => {
    effect(() => {
      const all = (view.hitboxes.value ? tunedHitboxes.value : []).map((hitbox) => new Handles(hitbox, stage, drag));
      for (const handles of all) stage.turntable.add(handles);
      stage.drawSoon();
      return () => {
        for (const handles of all) handles.clear().removeFromParent();
      };
    });
    return undefined;
  };
}

class Handles extends Group {
  readonly #edge: CSS2DObject;

  constructor(
    private readonly hitbox: TunedHitbox,
    private readonly stage: StageAccess,
    drag: Drag,
  ) {
    super();
    const { box, moment, anchor, change, offsetFor } = hitbox;
    this.position.fromArray(box.from).lerp(new Vector3(...box.to), 0.5);
    this.applyMatrix4(placementOf(moment.place));
    const handle = (kind: string, label: string, changeBy: (start: Vector3, now: Vector3) => Change): CSS2DObject => {
      const element = Object.assign(document.createElement("div"), { className: `box-handle ${kind}`, title: label });
      element.addEventListener("pointerdown", (press) => {
        const placeOf = this.#pointerPlaces();
        drag(press, (pointer) => changeBy(placeOf(press), placeOf(pointer)));
      });
      return new CSS2DObject(element);
    };
    this.#edge = handle("resize", `Resize ${box.name}`, (start, now) =>
      change({ radius: toMillimetre(Math.max(LEAST_RADIUS, box.radius + now.length() - start.length())) }),
    );
    this.add(this.#edge);
    if (anchor)
      this.add(handle("move", `Move ${box.name}`, (start, now) => change({ offset: offsetFor(now.sub(start)) })));
  }

  /** The edge's handle stays at the top of the box on the screen, however the camera turns. */
  override updateMatrixWorld(force?: boolean): void {
    const up = new Vector3().setFromMatrixColumn(this.stage.camera().matrixWorld, 1);
    this.updateWorldMatrix(true, false);
    this.#edge.position.copy(
      up.applyMatrix3(new Matrix3().setFromMatrix4(this.matrixWorld).invert()).setLength(this.hitbox.box.radius),
    );
    super.updateMatrixWorld(force);
  }

  /** Finds the pointer on the plane through the box that faces the camera, from the box and along the character's axes. */
  #pointerPlaces(): (pointer: PointerEvent) => Vector3 {
    const camera: Camera = this.stage.camera();
    const toBox = this.matrixWorld.clone().invert();
    const plane = new Plane().setFromNormalAndCoplanarPoint(
      camera.getWorldDirection(new Vector3()),
      this.getWorldPosition(new Vector3()),
    );
    const { left, top, width, height } = this.stage.canvas.getBoundingClientRect();
    const caster = new Raycaster();
    return ({ clientX, clientY }) => {
      caster.setFromCamera(new Vector2(((clientX - left) / width) * 2 - 1, 1 - ((clientY - top) / height) * 2), camera);
      return caster.ray.intersectPlane(plane, new Vector3())?.applyMatrix4(toBox) ?? new Vector3();
    };
  }
}
