// The tools that several jobs share. A tool's `use` gets a finished gesture, and `ink` shows one.

import { element } from "../../batch/page/dom.js";
import * as inks from "./inks.js";
import { button, section } from "./widgets.js";

const SIZES = [1, 2, 3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320];

export const usualBrush = ({ width, height }) => Math.max(width, height) / 70;

const rounded = (path) => path.map((point) => point.map((place) => +place.toFixed(2)));
export const pathOf = ({ path, isDrag }) => rounded(isDrag ? path : path.slice(0, 1));
export const pointOf = ({ path: [[x, y]] }) => ({ x, y });

export function cornersOf({ path }) {
  const [[x0, y0], [x1, y1]] = [path[0], path.at(-1)];
  const [left, top] = [Math.round(Math.min(x0, x1)), Math.round(Math.min(y0, y1))];
  const [right, bottom] = [Math.round(Math.max(x0, x1)), Math.round(Math.max(y0, y1))];
  return [left, top, Math.max(right, left + 1), Math.max(bottom, top + 1)];
}

export const boxInk = ({ path, isDrag }) => (isDrag ? inks.frame(path) : inks.ring(path[0], 0));

export function moveTool(use = () => {}, more = "") {
  const hint = `Drag to pan, and turn the wheel to zoom. ${more}`;
  return { title: more ? "Select" : "Pan", image: "move", key: "V", hint, pans: true, use };
}

// The brush and the eraser, with the control for their size.
export function brushes(bench, { hint, details, color }) {
  const slider = element("input", { type: "range", min: 0, max: SIZES.length - 1 });
  const shown = element("output");
  const size = () => SIZES[slider.value];
  const resize = (steps) => {
    slider.valueAsNumber += steps;
    shown.value = `${size()} px`;
    bench.drawInks();
  };
  Object.assign(slider, { ariaLabel: "Brush size", oninput: () => resize(0) });
  const stroke = (gesture, more) => {
    const stroked = { path: rounded(gesture.path), size: size() };
    return bench.act("paint", { ...stroked, ...more(gesture) });
  };
  const tool = (title, key, hint, more, tint) => ({
    ...{ title, image: title.toLowerCase(), key, hint, size },
    ink: ({ path }) => inks.paint(path, size(), tint()),
    use: (gesture) => !gesture.isOther && stroke(gesture, more),
  });
  const controls = [
    button({ image: "minus", label: "Smaller brush", key: "[", onclick: () => resize(-1) }),
    slider,
    button({ image: "plus", label: "Larger brush", key: "]", onclick: () => resize(1) }),
  ];
  const control = section("Brush size", element("div", { className: "row" }, ...controls));
  control.firstChild.append(shown);
  let usual = 0;
  return {
    control,
    tools: [
      tool("Brush", "B", hint, details, color),
      tool(
        "Eraser",
        "E",
        "Drag to erase exact pixels.",
        () => ({ label: 0 }),
        () => "#202020",
      ),
    ],
    // The size stays from image to image, unless the next needs a much larger or smaller one.
    suit(own) {
      if (own < 2 * usual && usual < 2 * own) return;
      usual = own;
      slider.value = SIZES.findLastIndex((one) => one <= Math.max(own, 1));
      resize(0);
    },
  };
}
