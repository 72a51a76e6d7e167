import htm from "htm";
import { h } from "preact";

/** The tag of every template. Interpolated strings become text nodes, so users' text is never markup. */
export const html = htm.bind(h);

/** Return a `class` attribute with the keys of `conditions` whose values are truthy. */
export function joinClasses(conditions) {
  return Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");
}
