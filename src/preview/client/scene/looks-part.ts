import { chosenLook } from "../model/looks.js";
import type { StagePart } from "./stage-part.js";

/** Each copy of a character changes its own look, and this has the change drawn. */
export const looksPart: StagePart = ({ drawSoon }) => {
  chosenLook.subscribe(drawSoon);
  return undefined;
};
