// The page for sharing a run.

import { card, thumbnail, tickBox } from "./card.js";
import { $, count, element, isTyping, swatch } from "./dom.js";
import { Gallery } from "./gallery.js";

const { run, settings, images } = JSON.parse($("#data").textContent);
const pathOf = (image) => image.path ?? image.name;
const link = ([text, href]) => element("a", { href }, text);
const TICKS = `segmenter ticks ${location.pathname}`;
const ticked = new Set(JSON.parse(stored((storage) => storage.getItem(TICKS)) ?? "[]"));

// A browser may deny storage to a page from disk.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const tickedPaths = () => [...new Set(images.filter(({ name }) => ticked.has(name)).map(pathOf))];
const copy = element("button", { id: "copy" });
copy.onclick = async () => {
  const text = tickedPaths().join("\n");
  try {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  } catch {
    $("#paths").value = text;
    $("#paths").hidden = false;
    $("#paths").select();
  }
};

function countTicks() {
  const { length } = tickedPaths();
  copy.disabled = !length;
  copy.textContent = length ? `Copy ${count(length, "path")}` : "Copy the paths of bad ones";
}

function reportCard(image) {
  const { name, photo, outputs = {}, seconds } = image;
  const shown = outputs[image.shown];
  // A result that was saved by itself has no thumbnail.
  const whole = shown ? element("img", { loading: "lazy", alt: "", src: shown }) : "no picture";
  const links = Object.entries({ ...(photo && { photo }), ...outputs }).map(link);
  return card(image, {
    picture: image.thumbnail ? thumbnail(image.thumbnail) : whole,
    href: shown ?? photo,
    notes: [element("span", { className: "links" }, ...links, seconds && `${seconds} s`)],
    tick: tickBox("bad", ticked.has(name), (isBad) => {
      ticked[isBad ? "add" : "delete"](name);
      stored((storage) => storage.setItem(TICKS, JSON.stringify([...ticked])));
      countTicks();
    }),
  });
}

function head() {
  const failures = images.filter((image) => image.error).length;
  const { legend = [], command, ...others } = settings;
  document.title = `${run.folder} · segmenter report`;
  $("h1").textContent = [run.folder, `segmenter ${run.command}`, run.date]
    .filter(Boolean)
    .join(" · ");
  $("#total").append(count(images.length, "image"), failures ? `, ${failures} failed` : "");
  $("#total").append(...run.files.map((file) => link([file, file])));
  $("#legend").append(...legend.map(([name, color]) => element("span", {}, swatch(color), name)));
  $("#settings").textContent = Object.entries(others)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name} ${value}`)
    .join(" · ");
}

const gallery = new Gallery($("main"), {
  card: reportCard,
  sort: settings.command === "cutout" ? "doubt" : "name",
  shows: {
    all: ["all", () => true],
    bad: ["ticked as bad", ({ name }) => ticked.has(name)],
    failed: ["failed", ({ error }) => error],
  },
  extras: [copy],
});
head();
countTicks();
gallery.show(images);
addEventListener("hashchange", () => gallery.arrange());
addEventListener("keydown", (event) => {
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && !isTyping(event);
  if (isPlain && event.key.toLowerCase() === "o") gallery.overlay.click();
});
