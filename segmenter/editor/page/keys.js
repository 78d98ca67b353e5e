// Shortcuts. Each is a button that is on the page, so the list of them cannot go out of date.

import { $, element, isTyping } from "../../batch/page/dom.js";
import { button } from "./widgets.js";

const NAMES = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", Backspace: "Del", Delete: "Del" };
const ALIASES = { "=": "+", "Ctrl+Y": "Ctrl+Shift+Z" };
const POINTER = [
  ["Zoom", "Wheel or pinch"],
  ["Pan", "Space or right button, and drag"],
  ["Take from another object", "Shift+click"],
  ["Remove", "Right-click or Alt+click"],
];

const offered = () =>
  [...document.querySelectorAll("[data-key]")].filter((one) => !one.closest("[hidden]"));

function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const own = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  const name = ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${own}` : own;
  return ALIASES[name] ?? name;
}

// Enter on a button that was reached by Tab, and the arrows on a slider, stay theirs.
function isForControl(event, name) {
  if (name === "Enter") return event.target.matches("button:focus-visible, a");
  return "←→".includes(name) && event.target.matches("[type=range]");
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    const name = nameOf(event);
    if (event.altKey && /[A-Z←→]/.test(name)) return; // some keyboards need Alt for a bracket
    if (isTyping(event) || isForControl(event, name) || $("dialog[open]")) return;
    const target = offered().find((one) => one.dataset.key === name);
    if (!target) return;
    event.preventDefault();
    target.click();
  });
  // What was clicked would otherwise keep the focus, and take Space, Enter and the arrows.
  addEventListener("pointerup", ({ target }) => {
    const control = target.closest?.("button, a, [type=range], [type=checkbox]");
    if (control) setTimeout(() => control.blur());
  });
}

export function showKeys() {
  const keys = offered().map((one) => [one.ariaLabel, one.dataset.key]);
  const rows = [...keys, ...($("#bench").hidden ? [] : POINTER)].map(([text, key]) =>
    element("li", {}, element("span", {}, text), element("kbd", {}, key)),
  );
  const close = button({ text: "Close", onclick: () => $("#help").close() });
  const [title, foot] = [element("h2", {}, "Shortcuts here"), element("footer", {}, close)];
  $("#help").replaceChildren(title, element("ul", {}, ...rows), foot);
  $("#help").showModal();
}
