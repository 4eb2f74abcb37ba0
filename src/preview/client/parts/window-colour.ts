/** These are the colours that the frame meters of fighting games use. */
const USUAL = new Map([
  ["startup", "#2fae7c"],
  ["active", "#e5484d"],
  ["recovery", "#3f7fdc"],
]);
const OTHERS = ["#9a6be0", "#d1862b", "#27a2b8", "#c75c9e", "#86992e", "#7582a8"];

/** A window's name has the same colour in every state. */
export function windowColour(name: string): string {
  const sum = [...name].reduce((total, letter) => total + letter.charCodeAt(0), 0);
  return USUAL.get(name) ?? OTHERS[sum % OTHERS.length];
}
