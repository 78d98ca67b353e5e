// The gallery of one job's results.

import { addressWith } from "../../batch/page/address.js";
import { card, thumbnail, tickBox } from "../../batch/page/card.js";
import { $, element } from "../../batch/page/dom.js";
import { Gallery } from "../../batch/page/gallery.js";
import { getJson, post, saving } from "./api.js";
import { applyButton } from "./classes.js";
import { onStatus, order } from "./status.js";
import { button } from "./widgets.js";

const SHOWS = {
  all: ["all", () => true],
  open: ["not checked", ({ checked }) => !checked],
  checked: ["checked", ({ checked }) => checked],
  edited: ["edited", ({ edited }) => edited],
  failed: ["failed", ({ error }) => error],
};
const isPending = ({ thumbnail, error }) => !thumbnail && !error;

export class Folder {
  job = null;
  cards = [];
  #scroll = 0;

  constructor() {
    const options = { card: (image) => this.#card(image), shows: SHOWS, sort: "doubt" };
    this.gallery = new Gallery($("#gallery"), options);
    Object.assign(this.gallery.overlay, { ariaLabel: "Overlay" }).dataset.key = "O";
    onStatus((now, before) => {
      if ($("#gallery").hidden || !this.job) return;
      const isFilled = now.fill?.is_over && before.fill && !before.fill.is_over;
      if (isFilled || now.version !== before.version) this.load(this.job, !isFilled);
    });
    addEventListener("scroll", () => {
      if (!$("#gallery").hidden) this.#scroll = scrollY;
    });
  }

  // The order in which the arrows go through the images.
  get order() {
    return this.gallery.shown;
  }

  async open(job, { intro }) {
    const scroll = job === this.job ? this.#scroll : 0;
    $(".intro p").textContent = intro;
    await this.load(job);
    scrollTo(0, scroll);
    await order(`${job}/fill`);
  }

  async load(job, inPlace = false) {
    this.job = job;
    const cards = await getJson(`${job}/cards`);
    if (job !== this.job) return;
    this.cards = cards.map((one) => ({ ...one, job }));
    this.gallery.show(this.cards, inPlace);
    this.#summarise();
  }

  #summarise() {
    const { cards, job } = this;
    const [total, checked] = [cards.length, cards.filter((one) => one.checked).length];
    const done = job === "classify" ? total : total - cards.filter(isPending).length;
    const [value, text] = done < total ? [done, "have a result"] : [checked, "checked"];
    const first = () => this.order.find((one) => !one.checked) ?? this.order[0];
    const onclick = () => first() && location.assign(addressWith({ image: first().id }));
    $(".intro span").replaceChildren(
      element(
        "small",
        {},
        `${value.toLocaleString("en")} of ${total.toLocaleString("en")} ${text}`,
      ),
      element("progress", { value, max: total }),
      job === "classify" && cards.some((one) => one.edited) ? applyButton() : "",
      button({ text: job === "classify" ? "Paint" : "Review", key: "Enter", onclick }),
    );
  }

  #card(image) {
    const { id, job, edited, checked } = image;
    const waits = isPending(image) && job !== "classify";
    const made = card(image, {
      picture: waits
        ? "working…"
        : thumbnail(`api/${job}/${id}/thumbnail?${image.thumbnail ?? ""}`),
      href: addressWith({ image: id }),
      tick: tickBox("checked", checked, (checked) =>
        saving(post(`${job}/${id}/check`, { checked })),
      ),
    });
    const badge = job === "classify" ? "painted" : "edited";
    if (edited) made.append(element("small", { className: "badge" }, badge));
    return made;
  }
}
