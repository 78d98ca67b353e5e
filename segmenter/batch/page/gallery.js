// Pages of cards that can be sorted and filtered, for the report and for the editor.

import { address, remember } from "./address.js";
import { count, element } from "./dom.js";
import { histogram } from "./histogram.js";

const PAGE = 200;
const doubt = ({ confidence, k, checked }) =>
  (confidence ?? (k === 0 ? -1 : 2)) + (checked ? 4 : 0);
const SORTS = {
  doubt: ["least confident", doubt],
  name: ["name", () => 0],
  most: ["highest count", (image) => -(image.k ?? 0)],
  fewest: ["lowest count", (image) => image.k ?? 0],
  slowest: ["slowest", (image) => -(image.seconds ?? 0)],
};
const collator = new Intl.Collator(undefined, { numeric: true });
const folded = (text) => text.normalize("NFC").toLowerCase().replaceAll("\\", "/");

// A path may be pasted as a shell or a file manager gives it.
function matcher(text) {
  const wanted = folded(text.trim()).replace(/^["']|["']$|^\.\//g, "");
  const matches = (own) => own.includes(wanted) || wanted.endsWith(`/${own}`);
  return ({ name, path = name }) =>
    !wanted || matches(folded(path)) || folded(name).includes(wanted);
}

export class Gallery {
  #images = [];
  #cards = new Map();
  shown = [];

  // `shows` are further filters, as a title and a test for each name.
  constructor(root, { card, shows, sort, extras = [] }) {
    Object.assign(this, { root, card, shows, defaults: { show: "all", sort, filter: "" } });
    this.controls = {
      show: this.#choice("show", shows),
      sort: this.#choice("sort", SORTS),
      filter: element("input", { id: "filter", type: "search", autocomplete: "off" }),
    };
    const { show, filter } = this.controls;
    Object.assign(filter, { placeholder: "Filter by name", ariaLabel: "Filter by name" });
    filter.oninput = () => this.#change({ filter: filter.value });
    this.overlay = element("input", { id: "overlay", type: "checkbox", checked: true });
    this.overlay.onchange = () => root.classList.toggle("photos", !this.overlay.checked);
    this.pagers = [0, 1].map(() => element("nav", { className: "pager", ariaLabel: "Pages" }));
    this.sizes = element("section", { id: "sizes", hidden: true });
    this.grid = element("div", { className: "grid" });
    const bar = element(
      "div",
      { className: "bar" },
      filter,
      element("label", {}, "Show", show),
      element("label", {}, "Sort by", this.controls.sort),
      element("label", {}, this.overlay, "Overlay", element("kbd", {}, "O")),
      ...extras,
      this.pagers[0],
    );
    root.append(bar, this.sizes, this.grid, this.pagers[1]);
  }

  // With `inPlace` no card moves, so none slips away under the pointer.
  show(images, inPlace = false) {
    if (inPlace && images.length === this.#images.length) {
      const byId = new Map(images.map((image) => [image.id, image]));
      const renewed = (list) => list.map((image) => byId.get(image.id));
      [this.#images, this.shown] = [renewed(this.#images), renewed(this.shown)];
      this.#draw();
    } else {
      this.#images = images.sort((a, b) => collator.compare(a.name, b.name));
      this.arrange();
    }
  }

  arrange() {
    const state = { ...this.defaults, ...address() };
    for (const [name, control] of Object.entries(this.controls)) {
      if (control.value !== state[name]) control.value = state[name];
      if (control.selectedIndex < 0) control.value = this.defaults[name];
    }
    const { show, sort, filter } = this.controls;
    const key = SORTS[sort.value][1];
    this.shown = this.#images
      .filter(this.shows[show.value][1])
      .filter(matcher(filter.value))
      .sort((a, b) => !a.error - !b.error || key(a) - key(b));
    this.#draw();
  }

  #choice(name, table) {
    const options = Object.entries(table).map(([value, [text]]) => new Option(text, value));
    const made = element("select", { id: name, autocomplete: "off" }, ...options);
    made.onchange = () => this.#change({ [name]: made.value });
    return made;
  }

  #change(changes) {
    remember({ page: null, ...changes });
    this.arrange();
    scrollTo(0, 0);
  }

  #draw() {
    const pages = Math.max(1, Math.ceil(this.shown.length / PAGE));
    const page = Math.min(Math.max(Number.parseInt(address().page, 10) || 1, 1), pages);
    this.#place(this.shown.slice((page - 1) * PAGE, page * PAGE));
    if (!this.shown.length) this.grid.append(element("p", { className: "empty" }, "No matches"));
    const turn = (text, ariaLabel, to) =>
      element(
        "button",
        { ariaLabel, disabled: to < 1 || to > pages, onclick: () => this.#change({ page: to }) },
        text,
      );
    for (const pager of this.pagers) {
      const turns = [turn("‹", "Previous page", page - 1), `${page} of ${pages}`];
      turns.push(turn("›", "Next page", page + 1));
      const total = element("small", {}, count(this.shown.length, "image"));
      pager.replaceChildren(total, ...(pages > 1 ? turns : []));
    }
    const counted = this.shown.filter((image) => image.sizes);
    this.sizes.hidden = !counted.length;
    this.sizes.replaceChildren(...histogram(counted));
  }

  // A card that has not changed stays, with its picture and the focus.
  #place(images) {
    const keys = images.map((image) => JSON.stringify([image, location.hash]));
    const made = (key, place) => [key, this.#cards.get(key) ?? this.card(images[place])];
    this.#cards = new Map(keys.map(made));
    const wanted = new Set(this.#cards.values());
    for (const old of [...this.grid.children]) if (!wanted.has(old)) old.remove();
    let next = this.grid.firstChild;
    for (const one of wanted) {
      if (one === next) next = next.nextSibling;
      else this.grid.insertBefore(one, next);
    }
  }
}
