// Canvases that are each redrawn only when they must be: the photo, two masks, and ink on top.

import { element } from "../../batch/page/dom.js";
import { Viewport } from "./viewport.js";

const REST_MILLISECONDS = 90; // after which the part in view is fetched in detail
const SQUARE = 8;

export class Stage {
  // Each part of the scene: { photo, background }, [{ mask, colors }], and functions that draw.
  scene = { ground: null, masks: [], inks: [] };
  #stale = new Set();
  #timer;
  #pixels;

  constructor(root, onZoom) {
    this.root = root;
    this.canvases = Object.fromEntries(
      ["ground", "under", "over", "inks"].map((id) => [id, element("canvas", { id })]),
    );
    root.prepend(...Object.values(this.canvases));
    this.view = new Viewport(root, () => {
      this.redraw("ground", "masks", "inks");
      onZoom(this.view.scale * devicePixelRatio);
    });
    new ResizeObserver(() => this.#resize()).observe(root);
  }

  // At once, as it is the answer to a click.
  show(parts) {
    Object.assign(this.scene, parts);
    for (const part of Object.keys(parts)) this.#stale.add(part);
    this.#draw();
  }

  redraw(...parts) {
    if (!this.#stale.size) requestAnimationFrame(() => this.#draw());
    for (const part of parts) this.#stale.add(part);
  }

  #resize() {
    const sides = [this.root.clientWidth, this.root.clientHeight];
    const [width, height] = sides.map((side) => Math.round(side * devicePixelRatio));
    if (!width || !height) return;
    for (const canvas of Object.values(this.canvases)) Object.assign(canvas, { width, height });
    this.#pixels = new ImageData(width, height);
    if (this.view.isFitted) this.view.fit();
    this.show(this.scene);
  }

  #draw() {
    const stale = this.#stale;
    this.#stale = new Set();
    if (!this.#pixels) return;
    if (stale.has("ground")) this.#drawGround();
    if (stale.has("masks")) this.#drawMasks();
    if (stale.has("inks")) {
      const context = this.#cleared("inks");
      context.scale(devicePixelRatio, devicePixelRatio);
      for (const ink of this.scene.inks) ink(context, this.view);
    }
  }

  #cleared(name) {
    const context = this.canvases[name].getContext("2d");
    context.reset();
    return context;
  }

  #drawGround() {
    const context = this.#cleared("ground");
    clearTimeout(this.#timer);
    if (!this.scene.ground) return;
    const { photo, background } = this.scene.ground;
    photo.draw(context, this.view);
    if (background) {
      const { left, top, scale } = this.view.onCanvas;
      context.globalCompositeOperation = "destination-over";
      context.fillStyle = background === "transparent" ? chequers(context) : background;
      context.fillRect(left, top, this.view.width * scale, this.view.height * scale);
    }
    const sharpen = async () => (await photo.sharpen(this.view)) && this.redraw("ground");
    this.#timer = setTimeout(sharpen, REST_MILLISECONDS);
  }

  #drawMasks() {
    [this.canvases.under, this.canvases.over].forEach((canvas, place) => {
      const { mask, colors } = this.scene.masks[place] ?? {};
      canvas.hidden = !mask;
      if (!mask) return;
      mask.draw(this.#pixels, this.view.onCanvas, colors);
      canvas.getContext("2d").putImageData(this.#pixels, 0, 0);
    });
  }
}

function chequers(context) {
  const side = Math.round(SQUARE * devicePixelRatio);
  const tile = new OffscreenCanvas(2 * side, 2 * side);
  const pen = tile.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, 2 * side, 2 * side);
  pen.fillStyle = "#d4d7dc";
  for (const corner of [0, side]) pen.fillRect(corner, corner, side, side);
  return context.createPattern(tile, "repeat");
}
