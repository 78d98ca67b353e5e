// The screen for one image. What is particular to a job is in that job's panel.

import { addressWith } from "../../batch/page/address.js";
import { $ } from "../../batch/page/dom.js";
import { Backdrop } from "./backdrop.js";
import { OpenImage } from "./image.js";
import { ring } from "./inks.js";
import { followPointer } from "./pointer.js";
import { Stage } from "./stage.js";
import { onStatus } from "./status.js";
import { toolbar } from "./toolbar.js";
import { button } from "./widgets.js";

export class Bench {
  image = null;
  view = "overlay";
  #panels = new Map();
  #order = [];
  #inks = { panel: [], sent: new Set(), pointer: [] };
  #waiting = 0;

  constructor(folder) {
    this.folder = folder;
    const showZoom = (scale) => ($("#zoom output").value = `${Math.round(100 * scale)}%`);
    this.stage = new Stage($("#stage"), showZoom);
    this.backdrop = new Backdrop(() => this.draw());
    this.showToolbar = toolbar(this);
    followPointer(this.stage, {
      pans: () => this.tool.pans,
      onMove: (point, gesture) => this.#point(point, gesture),
      onEnd: (gesture) => this.#use(gesture),
    });
    onStatus((now, before) => now.version !== before.version && this.catchUp());
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  get selected() {
    return this.image?.selected ?? null;
  }

  async open(job, { panel }, id) {
    const [before, wanted] = [this.image, OpenImage.of(job, id)];
    Object.assign(this, { id, wanted, image: null });
    if (job !== this.job) this.#furnish(job, panel);
    $("#trouble").hidden = true;
    try {
      await this.#whileBusy(async () => {
        if (!this.folder.job) await this.folder.load(job);
        // The order stays as it was on entering, though checking an image changes the gallery's.
        if (!this.#order.length) this.#order = this.folder.order;
        await wanted.ready;
        if (this.wanted === wanted) this.#enter(wanted, before?.id === id);
      });
    } catch ({ message }) {
      if (this.wanted !== wanted) return;
      this.stage.show({ ground: null, masks: [], inks: [] });
      Object.assign($("#trouble"), { textContent: message, hidden: false });
    }
    if (this.wanted !== wanted) return;
    const [previous, next] = [-1, 1].map((way) => this.#beside(way)?.id);
    OpenImage.keepOnly(job, [previous, id, next]);
    if (next) OpenImage.of(job, next);
    await this.catchUp();
  }

  close() {
    Object.assign(this, { image: null, wanted: null });
    this.#order = [];
    this.stage.show({ ground: null, masks: [], inks: [] });
  }

  // Whether there was an image that way.
  turn(way) {
    const card = this.#beside(way);
    if (card) location.replace(addressWith({ image: card.id }));
    return Boolean(card);
  }

  take(tool) {
    this.tool = tool;
    this.draw();
  }

  look(view) {
    this.view = view;
    this.draw();
  }

  select(label) {
    return this.#whileBusy(() => this.image?.select(label));
  }

  act(action, details = {}, image = this.image) {
    return this.#whileBusy(() => image?.act(action, details));
  }

  changeClass(details) {
    return this.#whileBusy(() => this.image?.changeClass(details));
  }

  check(checked) {
    return this.#whileBusy(() => this.image.check(checked));
  }

  async catchUp() {
    if (await this.image?.catchUp()) this.draw();
  }

  draw() {
    const { image, panel, view } = this;
    this.#showControls();
    if (!image) return;
    const { masks, inks = [], lasting } = panel.scene(image);
    const ground = (view === "cutout" && this.backdrop.ground(image)) || { photo: image.photo };
    const isSame = (name) => ground[name] === this.stage.scene.ground?.[name];
    if (!isSame("photo") || !isSame("background")) this.stage.show({ ground });
    this.#inks.panel = view === "overlay" ? inks : [];
    this.stage.show({ masks: view === "overlay" ? masks : [lasting] });
    this.drawInks();
  }

  drawInks() {
    const { panel, sent, pointer } = this.#inks;
    this.stage.scene.inks = [...panel, ...sent, ...pointer];
    this.stage.redraw("inks");
  }

  #furnish(job, makePanel) {
    this.job = job;
    if (!this.#panels.has(job)) this.#panels.set(job, makePanel(this));
    this.panel = this.#panels.get(job);
    this.tool = this.panel.tools[0];
    if (this.view === "cutout") this.view = "overlay";
    const buttons = this.panel.tools.map((tool) =>
      button({
        text: tool.title,
        image: tool.image,
        key: tool.key,
        onclick: () => this.take(tool),
      }),
    );
    $("#tools").replaceChildren(...buttons);
    $("#panel").replaceChildren(this.backdrop.control, ...this.panel.controls);
  }

  #enter(image, keepsPlace) {
    this.image = image;
    $("#panel").inert = false;
    image.selected = this.panel.open(image) ?? null;
    if (!keepsPlace) this.stage.view.fit(image.mask);
  }

  #showControls() {
    const place = this.#order.findIndex((card) => card.id === this.id);
    const card = this.#order[place] ?? this.folder.cards.find(({ id }) => id === this.id);
    this.showToolbar({ card, number: place + 1, total: this.#order.length });
    this.panel.tools.forEach((tool, n) => {
      $("#tools").children[n].ariaPressed = tool === this.tool;
    });
    $("#hint").textContent = this.image ? this.tool.hint : "";
    $("#panel").inert = !this.image;
    $("#stage").dataset.cursor = this.tool.size ? "none" : this.tool.image;
    $("#stage").ariaBusy = this.isBusy;
    this.backdrop.control.hidden = this.view !== "cutout";
  }

  #beside(way) {
    return this.#order[this.#order.findIndex((card) => card.id === this.id) + way];
  }

  #point(point, gesture) {
    const { size, ink } = this.tool;
    const inks = [gesture && ink?.(gesture), point && size && ring(point, size())].filter(Boolean);
    if (!inks.length && !this.#inks.pointer.length) return;
    this.#inks.pointer = this.image ? inks : [];
    this.drawInks();
  }

  // A gesture stays in view until its answer is there.
  async #use(gesture) {
    if (!this.image) return;
    const ink = this.tool.ink?.(gesture) ?? (() => {});
    this.#inks.sent.add(ink);
    this.drawInks();
    try {
      await this.tool.use(gesture);
    } finally {
      this.#inks.sent.delete(ink);
      this.drawInks();
    }
  }

  async #whileBusy(task) {
    this.#waiting++;
    this.#showControls();
    try {
      await task();
    } finally {
      this.#waiting--;
      this.draw();
    }
  }
}
