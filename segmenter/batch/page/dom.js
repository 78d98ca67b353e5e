// Making and finding elements.

export const $ = (selector) => document.querySelector(selector);

// Strings become text nodes, so no file or class name is ever read as markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

export function swatch(color) {
  const made = element("span", { className: "swatch" });
  made.style.background = color;
  return made;
}

// Whether a key belongs to the control that has the focus, and so is no shortcut.
export function isTyping({ target }) {
  return target.matches("select, textarea, input:not([type=checkbox], [type=range], [type=color])");
}
