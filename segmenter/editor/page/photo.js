// The pixels of one view of an image: all of it reduced, and the part in view in more detail.

import { get } from "./api.js";

const MARGIN = 0.15; // of the view, so that a little panning needs nothing new

const bitmapAt = async (path) => createImageBitmap(await (await get(path)).blob());

export class Photo {
  #detail = null;
  #isClosed = false;

  static async load(path) {
    return Object.assign(new Photo(), { path, whole: await bitmapAt(path) });
  }

  draw(context, view) {
    const { left, top, scale } = view.onCanvas;
    const step = Math.ceil(view.width / this.whole.width);
    const parts = [{ bitmap: this.whole, window: [0, 0, view.width, view.height], step }];
    for (const { bitmap, window, step } of this.#detail ? [...parts, this.#detail] : parts) {
      const [width, height] = [window[2] - window[0], window[3] - window[1]];
      const place = [
        left + window[0] * scale,
        top + window[1] * scale,
        width * scale,
        height * scale,
      ];
      context.imageSmoothingEnabled = step > 1 || scale < 4;
      context.imageSmoothingQuality = step * scale < 0.5 ? "medium" : "low";
      context.clearRect(...place);
      context.drawImage(bitmap, 0, 0, width / step, height / step, ...place);
    }
  }

  // Whether there was more to see, which has now been fetched.
  async sharpen(view) {
    const step = Math.max(1, Math.floor(1 / view.onCanvas.scale));
    const [seen, had] = [view.visible(0), this.#detail];
    const isHeld = seen.every((side, n) => (side - had?.window[n]) * (n < 2 ? 1 : -1) >= 0);
    if (step >= Math.ceil(view.width / this.whole.width) || (isHeld && had.step <= step))
      return false;
    const window = view.visible(MARGIN);
    const query = window.map((side) => `window=${side}`).join("&");
    const bitmap = await bitmapAt(`${this.path}?${query}&step=${step}`);
    this.#detail?.bitmap.close();
    this.#detail = { bitmap, window, step };
    if (this.#isClosed) this.close();
    return true;
  }

  close() {
    this.#isClosed = true;
    this.whole.close();
    this.#detail?.bitmap.close();
  }
}
