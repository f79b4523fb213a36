// The sortable table of kernels.

const ROWS_ON_A_PAGE = 25;
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
const MEASURES = {
  difference: (kernel, key) => kernel.after[key] - kernel.before[key],
  before: (kernel, key) => kernel.before[key],
  after: (kernel, key) => kernel.after[key],
};

class Table {
  constructor(counts, open) {
    const measure = byId("measure");
    const textColumn = (label, key, cell) => ({
      label,
      className: `text ${key}`,
      cell,
      compare: (a, b) => alphabetical(a[key], b[key]),
    });
    const countColumn = (count) => ({
      ...count,
      cell: (kernel) => beforeAndAfter(kernel, count),
      compare: (a, b) => {
        const figure = MEASURES[measure.value];
        return figure(a, count.key) - figure(b, count.key);
      },
    });
    const link = (kernel) => {
      const onclick = () => open(this.kernels, this.kernels.indexOf(kernel));
      return element("button", { className: "link", title: kernel.short, onclick }, kernel.short);
    };
    const module = (kernel) =>
      element("div", { title: kernel.module }, element("bdi", {}, kernel.module));
    this.sorted = {
      label: "Change",
      help: "Of instructions",
      cell: change,
      compare: (a, b) => a.ratio - b.ratio,
    };
    this.direction = 1;
    this.columns = [
      textColumn("Kernel", "short", link),
      this.sorted,
      ...counts.map(countColumn),
      textColumn("Target", "arch", (kernel) => kernel.arch),
      textColumn("Module", "module", module),
    ];
    this.headers = this.columns.map((column) => this.header(column));
    byId("table").tHead.append(element("tr", {}, ...this.headers));
    this.pager = new Pager(byId("table-pager"), ROWS_ON_A_PAGE, (kernels) => {
      byId("table").tBodies[0].replaceChildren(...kernels.map((kernel) => this.row(kernel)));
    });
    measure.addEventListener("change", () => this.fill(this.kernels));
  }

  header(column) {
    const onclick = () => {
      this.direction = column === this.sorted ? -this.direction : 1;
      this.sorted = column;
      this.fill(this.kernels);
    };
    const button = element("button", { title: column.help ?? "", onclick }, column.label);
    return element("th", { scope: "col", className: column.className ?? "" }, button);
  }

  row(kernel) {
    const cell = (column) =>
      element("td", { className: column.className ?? "" }, column.cell(kernel));
    return element("tr", {}, ...this.columns.map(cell));
  }

  fill(kernels) {
    this.kernels = [...kernels].sort(
      (a, b) => this.direction * this.sorted.compare(a, b) || a.number - b.number,
    );
    for (const header of this.headers) header.removeAttribute("aria-sort");
    const header = this.headers[this.columns.indexOf(this.sorted)];
    header.setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending");
    this.pager.fill(this.kernels);
  }
}
