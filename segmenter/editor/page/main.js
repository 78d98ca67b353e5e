// Which screen shows, as the address says.

import { address, addressWith, remember } from "../../batch/page/address.js";
import { $, element } from "../../batch/page/dom.js";
import { getJson } from "./api.js";
import { Bench } from "./bench.js";
import { showExport } from "./export.js";
import { Folder } from "./folder.js";
import { JOBS } from "./jobs.js";
import { listenForKeys, showKeys } from "./keys.js";
import { watch } from "./status.js";
import { followTasks } from "./task.js";
import { showWelcome } from "./welcome.js";
import { button, icon, toast } from "./widgets.js";

const about = await getJson("folder");
const folder = new Folder();
const bench = new Bench(folder);
bench.backdrop.background = about.options.background ?? "transparent";
const exportButton = button({
  text: "Export",
  image: "export",
  key: "X",
  className: "primary",
  onclick: () => showExport(JOBS[address().job], about, folder, bench),
});

function showTabs(current) {
  const tabs = Object.entries(JOBS).map(([job, { title, offer }]) => {
    const ariaCurrent = job === current ? "page" : null;
    const tab = element("a", { title: offer, ariaCurrent, href: `#job=${job}` }, icon(job), title);
    tab.onclick = () => (tab.href = addressWith({ job, page: null }));
    return tab;
  });
  $("#jobs").replaceChildren(...(current ? tabs : []));
}

async function route() {
  const { image } = address();
  const job = Object.hasOwn(JOBS, address().job) ? address().job : null;
  const screen = !job ? "welcome" : image ? "bench" : "gallery";
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== screen;
  exportButton.hidden = !job;
  showTabs(job);
  if (screen === "bench") return bench.open(job, JOBS[job], image);
  bench.close();
  return job ? folder.open(job, JOBS[job]) : showWelcome(about);
}

document.title = `${about.folder} · segmenter`;
$("#folder").textContent = $("#folder").title = `${about.folder} → ${about.output}`;
$("#general").append(button({ text: "Shortcuts", key: "?", onclick: showKeys }), exportButton);
$("#stopped").oncancel = (event) => event.preventDefault();
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason.message);
});
addEventListener("hashchange", route);
if (!address().job) remember({ job: about.job });
listenForKeys();
followTasks(about);
watch();
route();
