// How an export is going, and what went wrong in writing other outputs.

import { $, count, element } from "../../batch/page/dom.js";
import { onStatus, order } from "./status.js";
import { button, toast } from "./widgets.js";

function headline({ done, failed, total, is_over, is_cancelled, is_waiting, error }) {
  const images = count(Math.max(total, done), "image");
  if (error) return `Stopped: ${error}`;
  if (is_waiting && !is_over) return "Waiting for another run in the output folder";
  if (!is_over) return `Exporting: ${done} of ${images}`;
  if (is_cancelled) return `Cancelled after ${done} of ${images}`;
  return `Exported ${count(done - failed, "image")}${failed ? `; ${failed} failed` : ""}`;
}

export function followTasks({ output }) {
  const [title, bar, details] = [element("h2"), element("progress"), element("ul")];
  const cancel = button({ text: "Cancel", onclick: () => order("cancel") });
  const close = button({ text: "Close", onclick: () => ($("#task").hidden = true) });
  $("#task").append(title, bar, details, element("footer", {}, cancel, close));

  function show(progress) {
    const { done, total, is_over, saved, places, failures } = progress;
    title.textContent = headline(progress);
    Object.assign(bar, { value: done, max: total, hidden: is_over });
    [cancel.hidden, close.hidden] = [is_over, !is_over];
    const lines = is_over ? [...saved.map((file) => `${output}/${file}`), ...places] : [];
    details.replaceChildren(
      ...lines.map((line) => element("li", {}, element("code", {}, line))),
      ...failures.map((line) => element("li", { className: "trouble" }, line)),
    );
    $("#task").hidden = false;
  }

  onStatus((now, before) => {
    const isNews = (purpose) => JSON.stringify(now[purpose]) !== JSON.stringify(before[purpose]);
    if (isNews("export") || now.export?.is_over === false) show(now.export);
    const trouble =
      (isNews("refresh") && (now.refresh.error ?? now.refresh.failures[0])) ||
      (isNews("fill") && now.fill.error);
    if (trouble) toast(`Outputs were not written: ${trouble}`);
  });
}
