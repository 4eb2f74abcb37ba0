/** Works out where a camera has to be to show some points. */

import { Box3, Matrix4, Quaternion, Vector3 } from "three";

export interface Lens {
  /** The direction from what is seen to the camera. */
  from: Vector3;
  aspect: number;
  /** Half of the view's height, at a distance of 1. */
  slope: number;
  /** It has no perspective. */
  isFlat: boolean;
}

export interface Shot {
  eye: Vector3;
  target: Vector3;
  /** Half of the view's height, at the target. */
  halfHeight: number;
}

// These are how many times larger the view is than what it shows. The usual view leaves room for most states' motion.
const MARGINS = { usual: 1.4, fitted: 1.15, least: 1.05 };
// The usual view is given up if it is this many times larger than is needed, as when a rest pose has parts far apart.
const MOST_WASTE = 2.5;
const SMALLEST_METRES = 0.005;

/** The shot of `usual`, if that shows `points` well, and otherwise the shot of `points`. */
export function shotOf(lens: Lens, points: readonly Vector3[], usual: readonly Vector3[] = []): Shot {
  const turn = new Quaternion().setFromRotationMatrix(
    new Matrix4().lookAt(lens.from, new Vector3(), new Vector3(0, 1, 0)),
  );
  const back = turn.clone().invert();
  const [seen, usuallySeen] = [points, usual].map((each) => each.map((point) => point.clone().applyQuaternion(back)));

  const [fitted, kept] = [frame(lens, seen, MARGINS.fitted), frame(lens, usuallySeen, MARGINS.usual)];
  const isKept =
    usual.length > 0 &&
    halfHeightFor(lens, seen, kept.centre, MARGINS.least) <= kept.halfHeight &&
    kept.halfHeight < MOST_WASTE * fitted.halfHeight;
  const { centre, halfHeight } = isKept ? kept : fitted;
  // A flat view is the same from any distance, so its camera stands as far back as one with perspective would.
  const distance = halfHeightFor({ ...lens, isFlat: false }, seen, centre, MARGINS.least) / lens.slope;
  const target = centre.applyQuaternion(turn);
  const eye = target.clone().addScaledVector(lens.from, Math.max(distance, halfHeight / lens.slope));
  return { eye, target, halfHeight };
}

/** The points are along the camera's axes. */
function frame(lens: Lens, points: Vector3[], margin: number): { centre: Vector3; halfHeight: number } {
  const centre = new Box3().setFromPoints(points).getCenter(new Vector3());
  return { centre, halfHeight: halfHeightFor(lens, points, centre, margin) };
}

function halfHeightFor({ aspect, slope, isFlat }: Lens, points: Vector3[], centre: Vector3, margin: number): number {
  return points.reduce((most, { x, y, z }) => {
    const offCentre = Math.max(Math.abs(x - centre.x) / aspect, Math.abs(y - centre.y));
    // What is nearer than the centre looks larger.
    return Math.max(most, margin * offCentre + (isFlat ? 0 : slope * (z - centre.z)));
  }, SMALLEST_METRES);
}
