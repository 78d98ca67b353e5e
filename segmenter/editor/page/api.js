// Talking to the server. Addresses are relative, so each holds the secret.

import { $ } from "../../batch/page/dom.js";

let unanswered = 0;

async function ask(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => null);
  if (!response || response.status === 403) {
    if (!$("#stopped").open) $("#stopped").showModal();
    throw new Error("The editor has stopped");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(error);
}

export const get = (path) => ask(path);
export const getJson = async (path) => (await ask(path)).json();

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return ask(path, { method: "POST", headers, body: JSON.stringify(body) });
}

// The page says "Saved" only while no such change is on its way.
export async function saving(change) {
  unanswered++;
  $("#saved").textContent = "Saving…";
  let outcome = "The last change was not made";
  try {
    await change;
    outcome = "Saved";
  } finally {
    if (!--unanswered) $("#saved").textContent = outcome;
  }
}

addEventListener("beforeunload", (event) => unanswered && event.preventDefault());
