// The first screen, for a folder that has no results yet.

import { thumbnail } from "../../batch/page/card.js";
import { $, count, element } from "../../batch/page/dom.js";
import { JOBS } from "./jobs.js";
import { icon } from "./widgets.js";

const SAMPLES = 5;

export function showWelcome({ images, output }) {
  $("#welcome > h2").textContent = `What would you like to do with ${count(images, "image")}?`;
  const samples = Array.from({ length: Math.min(images, SAMPLES) }, (_, number) =>
    element("div", { className: "frame" }, thumbnail(`api/classify/${number}.0/thumbnail`)),
  );
  $("#welcome .strip").replaceChildren(...samples);
  const choices = Object.entries(JOBS).map(([job, { title, offer, how }]) => {
    const lines = [element("h2", {}, title), element("p", {}, offer), element("small", {}, how)];
    return element("a", { href: `#job=${job}` }, icon(job), ...lines);
  });
  $("#welcome .choices").replaceChildren(...choices);
  $("#welcome > p").textContent =
    `Every change is saved in the folder “${output}” as you make it, and your images are never altered. ` +
    "You can switch between these at any time.";
}
