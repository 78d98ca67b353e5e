// What other tabs, commands and the server's own writing have done, asked for again and again.

import { getJson, post } from "./api.js";

const MILLISECONDS = 600;
const listeners = [];
let known = null;

// A listener gets the status, and the one before it.
export const onStatus = (listener) => listeners.push(listener);

function tell(status) {
  const before = known ?? status;
  known = status;
  for (const listener of listeners) listener(status, before);
}

export async function order(path, body) {
  tell(await (await post(path, body)).json());
}

export async function watch() {
  if (!document.hidden) await getJson("status").then(tell, () => {});
  setTimeout(watch, MILLISECONDS);
}
