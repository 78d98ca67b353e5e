// One image in one job, as the server has it. Changes go there one at a time, in their order.

import { get, getJson, post, saving } from "./api.js";
import { Mask } from "./mask.js";
import { Photo } from "./photo.js";

const kept = new Map();

export const maskOf = async (response) => new Mask(await (await response).arrayBuffer());

export class OpenImage {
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

  // `details` is called only in its turn, when the answers to earlier changes are known.
  act(action, details, then) {
    return saving(
      this.#inTurn(async () => {
        this.mask = await maskOf(post(this.path, { action, ...details() }));
        then();
      }),
    );
  }

  check(checked) {
    const change = async () => {
      const { is_checked } = await (await post(`${this.path}/check`, { checked })).json();
      this.state.is_checked = is_checked;
    };
    return saving(this.#inTurn(change));
  }

  // Whether it had been changed from elsewhere.
  catchUp() {
    return this.#inTurn(async () => {
      const now = await getJson(`${this.path}/standing`);
      const isSame = (name) => JSON.stringify(now[name]) === JSON.stringify(this.state[name]);
      if (Object.keys(now).every(isSame)) return false;
      this.mask = await maskOf(get(this.path));
      return true;
    });
  }

  #inTurn(task) {
    const done = this.#queue.then(task);
    this.#queue = done.catch(() => {});
    return done;
  }
}
