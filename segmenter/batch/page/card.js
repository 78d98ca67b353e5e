// One image in a gallery.

import { count, element } from "./dom.js";

const NOUNS = { cutout: ["object"], count: ["thing"], classify: ["class", "classes"] };

// A thumbnail is the photo beside its overlay, and the window shows one half.
export function thumbnail(src) {
  const img = element("img", { loading: "lazy", alt: "", src });
  const half = element("div", { className: "window" }, img);
  img.onload = () => half.style.setProperty("--ratio", img.naturalWidth / 2 / img.naturalHeight);
  return half;
}

export function figures({ job, k, confidence }) {
  if (k === undefined) return "";
  const found = count(k, ...(NOUNS[job] ?? ["segment"]));
  const lowest = k > 1 && job !== "classify" ? "lowest " : "";
  return confidence === undefined
    ? found
    : `${found} · ${lowest}confidence ${confidence.toFixed(2)}`;
}

// `tick` is a checkbox for the corner, and `notes` follow the name.
export function card(image, { picture, href, tick, notes = [] }) {
  const frame = element("a", { className: "frame", ariaLabel: image.name }, image.error ?? picture);
  if (href) frame.href = href;
  const name = element("b", { title: image.path ?? image.name }, image.name);
  const lines = [image.error ? "failed" : figures(image), ...notes].filter(Boolean);
  const caption = element(
    "figcaption",
    {},
    name,
    ...lines.map((line) => element("small", {}, line)),
  );
  return element("figure", { className: image.error ? "failed" : "" }, frame, caption, tick);
}

export function tickBox(text, checked, onchange) {
  const box = element("input", { type: "checkbox", checked: Boolean(checked) });
  box.onchange = () => onchange(box.checked);
  return element("label", { className: "tick" }, box, text);
}
