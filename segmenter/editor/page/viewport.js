// Where the image lies on the stage. Points on the stage are in CSS pixels.

const CLOSEST = 64;
const PADDING = 16;
const EASING = 0.35; // of what is left of a zoom, in each frame

export class Viewport {
  scale = 1;
  left = 0;
  top = 0;
  width = 1;
  height = 1;
  isFitted = true;
  #glide = null;

  constructor(stage, onchange) {
    Object.assign(this, { stage, onchange });
  }

  get onCanvas() {
    const ratio = devicePixelRatio;
    const [left, top, scale] = [this.left, this.top, this.scale].map((length) => length * ratio);
    return { left, top, scale, thickness: Math.round(1.5 * ratio) };
  }

  get #room() {
    return [this.stage.clientWidth, this.stage.clientHeight];
  }

  get #fitting() {
    const [across, down] = this.#room.map((side) => Math.max(side - 2 * PADDING, 1));
    return Math.min(across / this.width, down / this.height, CLOSEST);
  }

  toImage([x, y]) {
    return [(x - this.left) / this.scale, (y - this.top) / this.scale];
  }

  toStage([x, y]) {
    return [this.left + x * this.scale, this.top + y * this.scale];
  }

  // Left, top, right and bottom of the pixels in view, with a margin as a share of the stage.
  visible(margin) {
    const [start, end] = [-margin, 1 + margin].map((share) =>
      this.toImage(this.#room.map((side) => side * share)),
    );
    const sides = [...start.map(Math.floor), ...end.map(Math.ceil)];
    return sides.map((side, n) => Math.min(Math.max(side, 0), n % 2 ? this.height : this.width));
  }

  fit({ width, height } = this) {
    Object.assign(this, { width, height, isFitted: true });
    this.#glide = null;
    this.scale = this.#fitting;
    this.left = (this.#room[0] - width * this.scale) / 2;
    this.top = (this.#room[1] - height * this.scale) / 2;
    this.onchange();
  }

  // The image always reaches the middle of the stage, so it cannot get lost.
  pan(across, down) {
    const [x, y] = this.#room.map((side) => side / 2);
    this.left = Math.min(Math.max(this.left + across, x - this.width * this.scale), x);
    this.top = Math.min(Math.max(this.top + down, y - this.height * this.scale), y);
    this.isFitted = false;
    this.onchange();
  }

  zoom(factor, at = this.#room.map((side) => side / 2)) {
    const wanted = (this.#glide?.scale ?? this.scale) * factor;
    const isGliding = this.#glide !== null;
    const farthest = Math.min(this.#fitting, 1 / devicePixelRatio) / 2;
    this.#glide = { scale: Math.min(Math.max(wanted, farthest), CLOSEST), at };
    if (!isGliding) this.#step();
  }

  #step() {
    if (!this.#glide) return;
    const { scale, at } = this.#glide;
    const rest = scale / this.scale;
    const isLast = Math.abs(rest - 1) < 0.01;
    const factor = isLast ? rest : rest ** EASING;
    this.scale *= factor;
    this.pan((at[0] - this.left) * (1 - factor), (at[1] - this.top) * (1 - factor));
    if (isLast) this.#glide = null;
    else requestAnimationFrame(() => this.#step());
  }
}
