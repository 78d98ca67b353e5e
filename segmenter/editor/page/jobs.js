// The four kinds of work.

import { classesPanel } from "./classes.js";
import { countsPanel } from "./counts.js";
import { objectsPanel } from "./objects.js";
import { regionsPanel } from "./regions.js";

export const JOBS = {
  cutout: {
    title: "Objects",
    offer: "Cut things out, or label them for a training set.",
    how: "Click, drag a box or brush, and give each object a class.",
    intro:
      "Open an image to correct its cut-out or to label its objects, and tick it once it is right.",
    kinds: ["mask", "cutout"],
    panel: objectsPanel,
  },
  segment: {
    title: "Regions",
    offer: "Divide each image into its parts.",
    how: "Slide for more or fewer, and pick some to make an object.",
    intro: "Open an image to change its number of regions, or to make an object of some.",
    kinds: ["labels", "overlay"],
    panel: regionsPanel,
  },
  count: {
    title: "Counts",
    offer: "Count and measure cells, seeds or colonies.",
    how: "Add what was missed, and split or join the rest.",
    intro: "Open an image to add, delete, split and join things, and tick it once it is right.",
    kinds: ["labels", "overlay", "table"],
    panel: countsPanel,
  },
  classify: {
    title: "Classes",
    offer: "Find your own classes, such as crop and soil.",
    how: "Paint a few strokes, and apply them to the folder.",
    intro:
      "Open two or three images and paint a few strokes of each class. Then apply them to all.",
    kinds: ["labels", "overlay", "table"],
    panel: classesPanel,
  },
};
