// One image in one job, as the server has it. Changes go there one at a time, in their order.

import { get, getJson, post, saving } from "./api.js";
import { Mask } from "./mask.js";
import { Photo } from "./photo.js";

// As a change's label: that of the object which is selected once the change has its turn.
export const SELECTED = Symbol();

const kept = new Map();

export const maskOf = async (response) => new Mask(await (await response).arrayBuffer());

export class OpenImage {
  selected = null;
  #queue = Promise.resolve();

  constructor(job, id) {
    Object.assign(this, { job, id, path: `${job}/${id}` });
    this.ready = Promise.all([maskOf(get(this.path)), Photo.load(`${this.path}/photo`)]).then(
      ([mask, photo]) => Object.assign(this, { mask, photo }),
    );
    this.ready.catch(() => kept.delete(this.path)); // whoever shows it will say why
  }

  static of(job, id) {
    if (!kept.has(`${job}/${id}`)) kept.set(`${job}/${id}`, new OpenImage(job, id));
    return kept.get(`${job}/${id}`);
  }

  static keepOnly(job, ids) {
    for (const [path, image] of kept) {
      if (image.job === job && ids.includes(image.id)) continue;
      kept.delete(path);
      image.ready.then(
        ({ photo }) => photo.close(),
        () => {},
      );
    }
  }

  get state() {
    return this.mask.state;
  }

  act(action, details) {
    const change = async () => {
      const label = details.label === SELECTED ? this.selected : details.label;
      this.mask = await maskOf(post(this.path, { action, ...details, label }));
      this.selected = this.state.selected || this.selected;
      if (!this.state.segments.some(({ label }) => label === this.selected)) {
        this.selected &&= this.state.is_guess ? 1 : null;
      }
    };
    return saving(this.#inTurn(change));
  }

  select(label) {
    return this.#inTurn(() => (this.selected = label || null));
  }

  check(checked) {
    const change = async () => {
      await post(`${this.path}/check`, { checked });
      this.state.is_checked = checked;
    };
    return saving(this.#inTurn(change));
  }

  changeClass(details) {
    const change = async () => {
      await post(`${this.job}/classes`, details);
      await this.#renew();
    };
    return saving(this.#inTurn(change));
  }

  // Whether it had been changed from elsewhere.
  catchUp() {
    return this.#inTurn(async () => {
      const now = await getJson(`${this.path}/standing`);
      const isSame = (name) => JSON.stringify(now[name]) === JSON.stringify(this.state[name]);
      if (Object.keys(now).every(isSame)) return false;
      if (!isSame("basis")) this.photo = await Photo.load(`${this.path}/photo`);
      await this.#renew();
      return true;
    });
  }

  async #renew() {
    this.mask = await maskOf(get(this.path));
  }

  #inTurn(task) {
    const done = this.#queue.then(task);
    this.#queue = done.catch(() => {});
    return done;
  }
}
