// Buttons with icons, and messages.

import { $, element } from "../../batch/page/dom.js";

const ICONS = {
  add: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM8 12h8M12 8v8",
  remove: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM8 12h8",
  brush: "M20 4l-9 11-2-2zM9 13c-4 0-2 5-5 7 5 1 8-1 7-5",
  eraser: "M8 20l-5-5L14 4l7 7-9 9zM8 10l7 7M8 20h12",
  move: "M5 3l14 8-6 2-2 6z",
  pick: "M4 4h16v16H4zM4 14c6 0 6-5 9-10M11 9c2 5 5 7 9 7",
  split: "M9 5a7.5 7.5 0 0 0 0 14M15 5a7.5 7.5 0 0 1 0 14M12 2v20",
  join: "M12 8a5.5 5.5 0 1 0 0 8 5.5 5.5 0 1 0 0-8z",
  undo: "M9 5L4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3",
  redo: "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 0 0 0 9h3",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  gallery: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  check: "M4 13l5 5L20 6",
  rename: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M5 12h14M12 5v14",
  minus: "M5 12h14",
  export: "M12 15V3M7 8l5-5 5 5M4 14v6h16v-6",
  cutout: "M9 3a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM4 21v-5c0-5 10-5 10 0v5zM17 8h4v13h-4z",
  segment: "M4 4h16v16H4zM4 14c6 0 6-5 9-10M11 9c2 5 5 7 9 7",
  count:
    "M7 4a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM17 6a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM10 14a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  classify: "M12 3l9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5",
};
const SVG = "http://www.w3.org/2000/svg";
const TOAST_MILLISECONDS = 4500;

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

// A button with a `key` is also that shortcut, whenever it is on the page. See keys.js.
export function button({ text, image, label = text, key, className = "", onclick }) {
  const title = key ? `${label} (${key})` : label;
  const made = element("button", { type: "button", ariaLabel: label, title, className, onclick });
  made.append(image ? icon(image) : "", text ? element("span", {}, text) : "");
  if (key) made.dataset.key = key;
  if (key && text) made.append(element("kbd", {}, key));
  return made;
}

export function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...children);
}

let toastTimer;

export function toast(message) {
  clearTimeout(toastTimer);
  const isAboutFile = message.includes(": ");
  const textContent = isAboutFile ? message : message[0].toUpperCase() + message.slice(1);
  Object.assign($("#toast"), { textContent, hidden: false });
  toastTimer = setTimeout(() => ($("#toast").hidden = true), TOAST_MILLISECONDS);
}
