// What is drawn over the masks: gestures under way, and the numbers of segments.

const SMALLEST_NUMBERED = 13; // CSS pixels across

// White on black, to show on any photo.
function outlined(context) {
  for (const [strokeStyle, lineWidth] of [
    ["#000a", 3.5],
    ["#fff", 1.5],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth }).stroke();
  }
}

function trace(context, view, path) {
  context.beginPath();
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  for (const point of [path[0], ...path]) context.lineTo(...view.toStage(point));
  context.lineTo(...view.toStage(path.at(-1)).map((place) => place + 0.01));
}

export const line = (path) => (context, view) => {
  trace(context, view, path);
  outlined(context);
};

export const paint = (path, size, color) => (context, view) => {
  trace(context, view, path);
  Object.assign(context, { strokeStyle: `${color}b0`, lineWidth: size * view.scale }).stroke();
};

export const frame = (path) => (context, view) => {
  const [[left, top], [right, bottom]] = [path[0], path.at(-1)].map((at) => view.toStage(at));
  context.beginPath();
  context.rect(left, top, right - left, bottom - top);
  outlined(context);
};

export const ring = (point, size) => (context, view) => {
  context.beginPath();
  context.arc(...view.toStage(point), Math.max((size * view.scale) / 2, 1.5), 0, 2 * Math.PI);
  outlined(context);
};

export const clicks = (points) => (context, view) => {
  for (const [y, x, isObject] of points) {
    context.beginPath();
    context.arc(...view.toStage([x + 0.5, y + 0.5]), 4, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: isObject ? "#1fc45a" : "#f03030" }).fill();
    outlined(context);
  }
};

// As the exports number them. `text` may add to each.
export const numbers =
  (mask, text = (number) => number) =>
  (context, view) => {
    const [left, top, right, bottom] = view.visible(0);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(context, { font: "600 11px system-ui", fillStyle: "#fff" });
    Object.assign(context, { strokeStyle: "#000b", lineWidth: 3 });
    mask.segments.forEach(({ label, area, centre }, place) => {
      const isSeen = centre[0] > left && centre[0] < right && centre[1] > top && centre[1] < bottom;
      if (!isSeen || area ** 0.5 * view.scale < SMALLEST_NUMBERED) return;
      context.strokeText(text(place + 1, label), ...view.toStage(centre));
      context.fillText(text(place + 1, label), ...view.toStage(centre));
    });
  };
