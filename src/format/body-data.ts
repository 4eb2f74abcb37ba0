/** What a controller does to the pose after its layers. */
export type BodyData = Record<never, never>;
