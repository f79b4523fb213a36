// The dialog on one kernel: its names, its counts, its obstacles and its diff.

const LINES_IN_A_PART = 1000;

function kindOfLine(line) {
  if (/^(@@|--- |\+\+\+ )/.test(line)) return "hunk";
  return { "+": "added", "-": "removed" }[line[0]] ?? "kept";
}

// One element for each run of lines of a kind.
function colouredLines(lines) {
  const runs = [];
  for (const line of lines) {
    const className = kindOfLine(line);
    if (runs.at(-1)?.className !== className) runs.push({ className, textContent: "" });
    runs.at(-1).textContent += line;
  }
  return runs.map((run) => element("span", run));
}

class Detail {
  constructor(causes) {
    this.causes = causes;
    this.dialog = byId("detail");
    this.kernelPager = new Pager(byId("detail-pager"), 1, ([kernel]) => this.show(kernel));
    this.diffPager = new Pager(byId("diff-pager"), LINES_IN_A_PART, (lines) => {
      byId("diff").replaceChildren(...colouredLines(lines));
      // A reader who has scrolled into one part starts at the top of the next.
      const body = byId("detail-body");
      body.scrollTop = Math.min(body.scrollTop, byId("changes").offsetTop);
    });
    byId("close").addEventListener("click", () => this.dialog.close());
    // The dialog's children cover it, so only its backdrop makes it the target.
    this.dialog.addEventListener("mousedown", ({ target }) => {
      if (target === this.dialog) this.dialog.close();
    });
  }

  open(kernels, place) {
    this.dialog.showModal();
    this.kernelPager.fill(kernels, place + 1);
  }

  show(kernel) {
    this.kernel = kernel;
    byId("detail-title").textContent = kernel.short;
    byId("demangled").textContent = kernel.demangled;
    byId("symbol").textContent = kernel.name;
    byId("module").textContent = kernel.module;
    byId("arch").textContent = kernel.arch;
    const figure = (label, title, value) =>
      element("div", { title }, element("dt", {}, label), element("dd", {}, value));
    byId("counts").replaceChildren(
      figure("Change", "Of instructions", change(kernel)),
      ...[...COUNTS, WHOLE, ...FINER_COUNTS].map((count) =>
        figure(count.label, count.help, beforeAndAfter(kernel, count)),
      ),
    );
    const obstacles = kernel.obstacles.map((obstacle) => this.obstacle(obstacle));
    byId("obstacles").hidden = !obstacles.length;
    byId("obstacles").querySelector("ul").replaceChildren(...obstacles);
    byId("detail-body").scrollTo(0, 0);
    this.showDiff(kernel);
  }

  obstacle({ rank, flags }) {
    const { cause, advice } = this.causes[rank];
    const item = element("li", {}, element("b", {}, cause), element("div", {}, advice));
    if (flags) {
      const chip = element("code", { className: "chip" }, flags);
      const price = flags === "-O3" ? "by a test at run time" : "if you can make that promise";
      item.append(element("div", {}, chip, ` lifts it here, ${price}.`));
    }
    return item;
  }

  async showDiff(kernel) {
    const note = byId("diff-note");
    this.diffPager.fill([]);
    note.textContent = isChanged(kernel) ? "Unpacking…" : "ptxopt left this kernel as it was.";
    if (!isChanged(kernel)) return;
    const { lines, linesCut } = await diffOf(kernel);
    if (kernel !== this.kernel) return; // The reader has moved on.
    this.diffPager.fill(lines);
    note.textContent = linesCut
      ? `Only ${grouped(lines.length)} of ${grouped(lines.length + linesCut)} lines are here, ` +
        "to keep the page small. --save=DIR keeps all the PTX."
      : "";
  }
}
