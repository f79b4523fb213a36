// Instructions after against before. A canvas, since an element for each kernel would be slow.

const MARGIN = { left: 62, right: 24, top: 12, bottom: 46 };
const REACH = 12;

const plotted = (counts) => Math.max(counts.instructions, 1);

// Round numbers, from one below the least count to one above the greatest.
function roundNumbers(kernels) {
  let [least, greatest] = [Infinity, 1];
  for (const { before, after } of kernels) {
    least = Math.min(least, plotted(before), plotted(after));
    greatest = Math.max(greatest, plotted(before), plotted(after));
  }
  const numbers = [];
  for (let power = 1; power <= 10 * greatest; power *= 10) {
    numbers.push(power, 2 * power, 5 * power);
  }
  const first = numbers.findIndex((number) => number >= least) - 1;
  return numbers.slice(Math.max(first, 0), numbers.findIndex((number) => number > greatest) + 1);
}

class Plot {
  constructor(open) {
    this.canvas = byId("plot");
    this.pen = this.canvas.getContext("2d");
    this.canvas.addEventListener("pointermove", (event) => this.describe(this.nearest(event)));
    this.canvas.addEventListener("pointerleave", () => this.describe(null));
    this.canvas.addEventListener("click", (event) => {
      const point = this.nearest(event);
      if (point) open(point.kernels, 0);
    });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  fill(kernels) {
    this.ticks = kernels.length ? roundNumbers(kernels) : [1, 10, 100, 1000];
    // Kernels with the same counts share a point.
    const points = new Map();
    for (const kernel of kernels) {
      const [before, after] = [plotted(kernel.before), plotted(kernel.after)];
      const key = `${before} ${after}`;
      if (!points.has(key)) points.set(key, { before, after, kernels: [] });
      points.get(key).kernels.push(kernel);
    }
    // Those that moved are drawn last, on top of the crowd on the diagonal.
    const moved = (point) => point.before !== point.after;
    this.points = [...points.values()].sort((a, b) => moved(a) - moved(b));
    this.draw();
  }

  share(count) {
    return Math.log(count / this.ticks[0]) / Math.log(this.ticks.at(-1) / this.ticks[0]);
  }

  x(count) {
    return MARGIN.left + this.share(count) * (this.width - MARGIN.left - MARGIN.right);
  }

  y(count) {
    return MARGIN.top + (1 - this.share(count)) * (this.height - MARGIN.top - MARGIN.bottom);
  }

  draw() {
    const { canvas, pen } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    pen.font = `12px ${style.fontFamily}`;
    this.drawAxes(colour);
    const isCrowded = this.points.length > 300;
    pen.globalAlpha = isCrowded ? 0.6 : 0.9;
    for (const { before, after } of this.points) {
      pen.fillStyle = colour(verdict(before - after));
      pen.beginPath();
      pen.arc(this.x(before), this.y(after), isCrowded ? 2 : 4, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  drawAxes(colour) {
    const { pen, ticks } = this;
    const [low, high] = [ticks[0], ticks.at(-1)];
    const line = (name, before, after, toBefore, toAfter) => {
      pen.strokeStyle = colour(name);
      pen.beginPath();
      pen.moveTo(this.x(before), this.y(after));
      pen.lineTo(this.x(toBefore), this.y(toAfter));
      pen.stroke();
    };
    const text = (words, align, x, y) => {
      pen.textAlign = align;
      pen.fillText(words, x, y);
    };
    const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
    const labelsFit = (this.x(high) - this.x(low)) / ticks.length > 32;
    pen.fillStyle = colour("same");
    pen.textBaseline = "middle";
    for (const tick of ticks) {
      line("line", tick, low, tick, high);
      line("line", low, tick, high, tick);
      if (!labelsFit && !String(tick).startsWith("1")) continue;
      text(compact(tick), "center", this.x(tick), this.y(low) + 14);
      text(compact(tick), "right", this.x(low) - 8, this.y(tick));
    }
    line("same", low, low, high, high);
    text("before (log scale)", "center", (this.x(low) + this.x(high)) / 2, this.height - 13);
    pen.save();
    pen.rotate(-Math.PI / 2);
    text("after (log scale)", "center", -(this.y(low) + this.y(high)) / 2, 16);
    pen.restore();
  }

  nearest({ offsetX, offsetY }) {
    let [found, least] = [null, REACH];
    for (const point of this.points) {
      const distance = Math.hypot(this.x(point.before) - offsetX, this.y(point.after) - offsetY);
      if (distance <= least) [found, least] = [point, distance];
    }
    return found;
  }

  describe(point) {
    const [ring, tooltip] = [byId("ring"), byId("tooltip")];
    ring.hidden = tooltip.hidden = !point;
    this.canvas.classList.toggle("pointing", Boolean(point));
    if (!point) return;
    const [kernel, ...others] = point.kernels;
    tooltip.replaceChildren(
      element("code", {}, kernel.short),
      element("div", {}, beforeAndAfter(kernel, COUNTS[0]), " instructions, ", change(kernel)),
    );
    if (others.length) {
      tooltip.append(element("div", { className: "note" }, `and ${grouped(others.length)} more`));
    }
    const [x, y] = [this.x(point.before), this.y(point.after)];
    const [width, height] = [tooltip.offsetWidth, tooltip.offsetHeight];
    const left = Math.max(0, Math.min(x - width / 2, this.width - width));
    const top = y > height + REACH ? y - height - REACH : y + REACH;
    ring.style.translate = `${x}px ${y}px`;
    tooltip.style.translate = `${left}px ${top}px`;
  }
}
