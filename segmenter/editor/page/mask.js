// A label image as runs, drawn straight at the screen's resolution: exact at any zoom.

// Colours are one number each, in the byte order of ImageData.
export function packed(color, opacity = 1) {
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(red, green, blue, 255 * opacity).buffer)[0];
}

export class Mask {
  // From the server's message, whose other fields become this one's `state`.
  constructor(buffer) {
    const size = new DataView(buffer).getUint32(0, true);
    this.state = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, size)));
    [this.height, this.width] = this.state.shape;
    const numbers = new Int32Array(buffer, 4 + size);
    this.ends = numbers.subarray(0, numbers.length / 2);
    this.labels = numbers.subarray(numbers.length / 2);
    this.firstRun = new Int32Array(this.height + 1);
    this.highest = 0;
    for (let run = 0, x = 0, y = 0; run < this.ends.length; run++) {
      x = this.ends[run] += x;
      this.highest = Math.max(this.highest, this.labels[run]);
      if (x === this.width) [x, this.firstRun[++y]] = [0, run + 1];
    }
  }

  holds([x, y]) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  at(point) {
    if (!this.holds(point)) return 0;
    let run = this.firstRun[Math.floor(point[1])];
    while (this.ends[run] <= point[0]) run++;
    return this.labels[run];
  }

  // Each segment's label, area, and a centre that lies in it, by rising label.
  get segments() {
    this.measured ??= this.#measure();
    return this.measured;
  }

  // `fills` and `lines` are colours by label. Where two meet, the line of `first` wins.
  draw(image, { left, top, scale, thickness }, { fills, lines, first }) {
    const { ends, labels, firstRun } = this;
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    const column = (x) => Math.min(Math.max(Math.round(left + x * scale), 0), image.width);
    const rowAt = (row) => Math.floor((row + 0.5 - top) / scale);
    const lineOf = (one, other) => (other === first && lines[other]) || lines[one] || lines[other];
    for (let row = 0; row < image.height; row++) {
      const y = rowAt(row);
      if (y < 0 || y >= this.height) continue;
      const base = row * image.width;
      const above = Math.max(rowAt(row - thickness), 0);
      for (let run = firstRun[y], from = column(0); run < firstRun[y + 1]; run++) {
        const to = column(ends[run]);
        if (to > from && fills[labels[run]])
          pixels.fill(fills[labels[run]], base + from, base + to);
        const line = ends[run] < this.width && lineOf(labels[run], labels[run + 1]);
        if (line && to < image.width)
          pixels.fill(line, base + Math.max(to - thickness, 0), base + to);
        from = to;
      }
      for (let own = firstRun[y], other = firstRun[above], x = 0; above < y && x < this.width; ) {
        const end = Math.min(ends[own], ends[other]);
        const line = labels[own] !== labels[other] && lineOf(labels[own], labels[other]);
        if (line) pixels.fill(line, base + column(x), base + column(end));
        if (ends[own] === end) own++;
        if (ends[other] === end) other++;
        x = end;
      }
    }
  }

  #measure() {
    const sums = () => new Float64Array(this.highest + 1);
    const [area, across, down, longest, middles] = [sums(), sums(), sums(), sums(), []];
    for (let y = 0; y < this.height; y++) {
      for (let run = this.firstRun[y], x = 0; x < this.width; x = this.ends[run++]) {
        const [label, length] = [this.labels[run], this.ends[run] - x];
        area[label] += length;
        across[label] += length * (x + length / 2);
        down[label] += length * (y + 0.5);
        if (length > longest[label])
          [longest[label], middles[label]] = [length, [x + length / 2, y]];
      }
    }
    const segment = (own, label) => {
      const centre = [across[label] / own, down[label] / own];
      return { label, area: own, centre: this.at(centre) === label ? centre : middles[label] };
    };
    return Array.from(area, segment).filter((one) => one.label && one.area);
  }
}
