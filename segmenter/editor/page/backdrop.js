// The cut-out of the open image, and what lies behind it.

import { element } from "../../batch/page/dom.js";
import { Photo } from "./photo.js";
import { button, section } from "./widgets.js";

const BACKGROUNDS = { Clear: "transparent", White: "#ffffff", Black: "#000000" };

export class Backdrop {
  background = "transparent";
  #shown = null;
  #isLoading = false;

  constructor(onchange) {
    this.onchange = onchange;
    const choose = (background) => {
      this.background = background;
      onchange();
    };
    this.buttons = Object.entries(BACKGROUNDS).map(([text, value]) =>
      Object.assign(button({ text, onclick: () => choose(value) }), { value }),
    );
    const picker = element("input", {
      type: "color",
      value: "#3c9a6e",
      ariaLabel: "Another colour",
    });
    picker.oninput = picker.onclick = () => choose(picker.value);
    const joined = element("span", { className: "joined" }, ...this.buttons);
    this.control = section("Background", element("div", { className: "row" }, joined, picker));
  }

  // The latest that has arrived for this image. A newer one is fetched if there is one.
  ground(image) {
    for (const one of this.buttons) one.ariaPressed = one.value === this.background;
    if (this.#shown?.mask !== image.mask) this.#load(image);
    const isOwn = this.#shown?.image === image && this.#shown.photo;
    return isOwn ? { photo: this.#shown.photo, background: this.background } : null;
  }

  async #load(image) {
    if (this.#isLoading) return;
    this.#isLoading = this.control.ariaBusy = true;
    const [before, now] = [this.#shown, { image, mask: image.mask }];
    try {
      now.photo = await Photo.load(`${image.path}/cutout`);
    } finally {
      this.#shown = now;
      this.#isLoading = this.control.ariaBusy = false;
      this.onchange();
      before?.photo?.close();
    }
  }
}
