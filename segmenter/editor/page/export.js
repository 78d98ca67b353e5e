// Choosing what to export.

import { address } from "../../batch/page/address.js";
import { $, element } from "../../batch/page/dom.js";
import { order } from "./status.js";
import { button } from "./widgets.js";

const KINDS = {
  cutout: "the object, with a soft edge",
  mask: "white on black",
  overlay: "the photo, tinted",
  labels: "a number for each pixel",
  table: "measures, as CSV",
  coco: "COCO data set",
  yolo: "YOLO polygons",
  voc: "PASCAL VOC",
  labelme: "LabelMe polygons",
  geojson: "for QuPath or a GIS",
  masks: "a file for each segment",
  palette: "labels in colour",
  tiff: "labels, with the scale",
  probability: "each class's chance",
  regions: "areas and boxes, as CSV",
  mean: "mean colours",
  boundaries: "outlines",
  image: "the upright photo",
  explain: "how it was cut",
};
const lastForms = new Map();

const choice = (type, name, value, checked, ...texts) =>
  element("label", {}, element("input", { type, name, value, checked }), ...texts);
const fieldset = (legend, className, ...children) =>
  element("fieldset", { className }, element("legend", {}, legend), ...children);

function finishing() {
  const field = (text, name, placeholder) =>
    element("label", {}, text, element("input", { type: "text", name, placeholder }));
  const formats = ["png", "jpeg", "webp"].map((format) => new Option(format));
  return fieldset(
    "The cut-out",
    "fields",
    field("Background", "background", "transparent"),
    field("Crop, with margin", "crop", "such as 5%"),
    field("Size", "size", "such as 1200x1200"),
    element("label", {}, "Format", element("select", { name: "format" }, ...formats)),
  );
}

// It begins with the options that the folder's outputs have, which would otherwise be undone.
function formFor(job, usual, { kinds: all, options }) {
  const kinds = [...new Set([...Object.keys(KINDS), ...all])].map((kind) =>
    choice(
      "checkbox",
      "kinds",
      kind,
      usual.includes(kind),
      kind,
      element("small", {}, KINDS[kind]),
    ),
  );
  const exact = choice("checkbox", "exact_polygons", "on", false, "Polygons follow every pixel");
  const finish = job === "cutout" && finishing();
  const form = element("form", {}, fieldset("Kinds", "kinds", ...kinds), finish, exact);
  for (const [name, value] of Object.entries(options)) {
    if (form.elements[name]) form.elements[name][value === true ? "checked" : "value"] = value;
  }
  form.onchange = () => {
    const chosen = new FormData(form).getAll("kinds");
    if (finish) finish.hidden = finish.disabled = !chosen.includes("cutout");
    exact.hidden = !chosen.includes("yolo") && !chosen.includes("labelme");
  };
  form.onchange();
  return form;
}

async function submit(job, form) {
  const data = new FormData(form);
  const { scope, kinds, exact_polygons, ...finish } = Object.fromEntries(data);
  const options = Object.fromEntries(Object.entries(finish).filter(([, value]) => value.trim()));
  if (exact_polygons) options.exact_polygons = true;
  if (!kinds) throw new Error("Choose at least one kind.");
  await order(`${job}/export`, { scope, kinds: data.getAll("kinds"), options });
}

export async function showExport({ title, kinds }, about, folder, bench) {
  const { job, image } = address();
  await folder.load(job, true);
  if (!lastForms.has(job)) lastForms.set(job, formFor(job, kinds, about));
  const form = Object.assign(lastForms.get(job), { id: "exported" });
  const { background } = bench.backdrop;
  if (bench.view === "cutout" && form.elements.background) {
    form.elements.background.value = background === "transparent" ? "" : background;
  }
  const checked = folder.cards.filter((card) => card.checked).length;
  const scopes = [
    ["all", `All ${folder.cards.length.toLocaleString("en")}`],
    checked && ["checked", `The ${checked.toLocaleString("en")} checked`],
    image && [image, "This one"],
  ].filter(Boolean);
  const radios = scopes.map(([value, text]) =>
    choice("radio", "scope", value, value === "all", text),
  );
  const trouble = element("p", { className: "trouble", role: "alert" });
  const cancel = button({ text: "Cancel", onclick: () => $("#export").close() });
  const start = element("button", { className: "primary" }, "Export");
  const where = `Into “${about.output}”. coco.json and the tables keep images from earlier exports.`;
  const foot = element("footer", {}, element("small", {}, where), cancel, start);
  for (const old of form.querySelectorAll(".scopes, .trouble, footer")) old.remove();
  form.prepend(fieldset("Images", "scopes", ...radios));
  form.append(trouble, foot);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(job, form).then(
      () => $("#export").close(),
      ({ message }) => (trouble.textContent = message),
    );
  };
  $("#export").replaceChildren(element("h2", {}, `Export ${title.toLowerCase()}`), form);
  $("#export").showModal();
  start.focus();
}
