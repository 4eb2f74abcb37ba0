/** These are the colours that the frame meters of fighting games use, dark enough for white text to be read on. */
const USUAL = new Map([
  ["startup", "#17805a"],
  ["active", "#cf3238"],
  ["recovery", "#2f6dcc"],
]);
const OTHERS = ["#8250d0", "#9f5f0e", "#14798c", "#b0437f", "#66761a", "#5f6c93"];

/** A window's name has the same colour in every state. */
export function windowColour(name: string): string {
  const sum = [...name].reduce((total, letter) => total + letter.charCodeAt(0), 0);
  return USUAL.get(name) ?? OTHERS[sum % OTHERS.length];
}
