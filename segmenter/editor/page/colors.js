// How each label of a mask is drawn.

import { packed } from "./mask.js";

const HUES = [
  "#2f9bff",
  "#ff8700",
  "#28d264",
  "#ff3cc8",
  "#ffe100",
  "#a55aff",
  "#00e1d2",
  "#ff4646",
];

// For a segment that has no class.
export const hueOf = (label) => HUES[(label - 1) % HUES.length];

// So that a dark class's line shows on a dark photo.
export const lighter = (color) =>
  color.replace(/\w\w/g, (part) => (85 + Math.floor(Number.parseInt(part, 16) / 1.5)).toString(16));

// `style` gives a segment's color, the opacity of its fill, and its line's colour if it has one.
export function colored(mask, segments, style, first = 0) {
  const [fills, lines] = [0, 1].map(() => new Uint32Array(mask.highest + 1));
  for (const segment of segments) {
    const { color, opacity, line } = style(segment);
    fills[segment.label] = packed(color, opacity);
    lines[segment.label] = line ? packed(line) : 0;
  }
  return { mask, colors: { fills, lines, first } };
}
