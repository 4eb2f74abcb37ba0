/** An edit that is not made. Its message is for the designer, and says what to do. */
export class Refusal extends Error {}

/** The page's view of something that the character's latest build does not have. */
export function outdated(): Refusal {
  return new Refusal("The character has changed since the page showed it. Try again.");
}
