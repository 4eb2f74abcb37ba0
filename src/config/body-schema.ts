import * as z from "zod";

/** The part of a controller's settings that is about the pose after its layers. */
export const bodyFields = {};

export const bodyDataSchema = z.looseObject({});
