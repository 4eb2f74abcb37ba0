import { computed, effect, untracked } from "@preact/signals";
import { Box3 } from "three";
import { view } from "../model/choices.js";
import { exchange, opponentBuild, otherBuild, sparring } from "../model/opponent.js";
import { position } from "../model/showing.js";
import { hurtboxMeshes, touchedMesh } from "./box-meshes.js";
import { CharacterCopy } from "./character-copy.js";
import { retire } from "./character-group.js";
import { bonePoints, placementOf } from "./joints.js";
import { Overlays } from "./overlays.js";
import type { StagePart } from "./stage-part.js";

const meshBox = computed(() => opponentBuild.value && new Box3().setFromObject(opponentBuild.value.createModel()));

/** Changes when the opponent starts somewhere else. A save or an edit does not change it, and so moves no camera. */
const standing = computed(() => {
  const id = exchange.value?.moments.length ? opponentBuild.value?.character.id : undefined;
  return id === undefined ? undefined : `${id} ${sparring.metres.value}`;
});

/** The opponent, with its hurtboxes if those are shown. The hurtbox that is hit is always shown on that frame. */
export const opponentPart: StagePart = ({ turntable, drawSoon }) => {
  const overlays = new Overlays();
  turntable.add(overlays);
  let copy: CharacterCopy | undefined;

  effect(() => {
    const old = otherBuild.value;
    return () => old && retire(old);
  });
  effect(() => {
    const build = opponentBuild.value;
    if (copy?.character !== build?.character) {
      copy?.dispose();
      copy = build && new CharacterCopy(build);
      if (copy) turntable.add(copy.object);
    }
    overlays.wipe();
    drawSoon();
    const now = exchange.value?.moments[position.value];
    const pose = copy?.show(now);
    if (!copy || !now || !pose) return;
    if (view.skeleton.value || meshBox.value?.isEmpty()) overlays.drawSkeleton(copy.character, pose, now.place);
    if (view.hurtboxes.value) for (const mesh of hurtboxMeshes(now)) overlays.add(mesh);
    const contact = exchange.value?.contacts.find((each) => each.position === position.value);
    if (contact) overlays.add(touchedMesh(contact.hurtbox, now.place));
  });

  return () => (standing.value === undefined ? undefined : untracked(room));
};

function room(): Box3 | undefined {
  const [build, first] = [opponentBuild.value, exchange.value?.moments[0]];
  if (!build || !first || !meshBox.value) return undefined;
  const bones = new Box3().setFromPoints(bonePoints(build.character, [first]));
  return bones.union(meshBox.value.clone().applyMatrix4(placementOf(first.place)));
}
