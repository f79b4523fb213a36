// Ties the filters to the table and the plot.

// Every word must be in the symbol or in the demangled name, in either case.
function nameTest(text) {
  const words = text.toLowerCase().match(/\S+/g) ?? [];
  const names = (kernel) => (kernel.names ??= `${kernel.demangled} ${kernel.name}`.toLowerCase());
  return (kernel) => words.every((word) => names(kernel).includes(word));
}

function start({ kernels, causes }) {
  const detail = new Detail(causes);
  const open = detail.open.bind(detail);
  const views = [new Table(countsOf(kernels), open), new Plot(open)];
  const [filter, changed, cause] = ["filter", "changed", "cause"].map(byId);

  function refresh() {
    const hasCause = (kernel) => kernel.obstacles.some(({ rank }) => String(rank) === cause.value);
    const chosen = kernels
      .filter((kernel) => !changed.checked || isChanged(kernel))
      .filter((kernel) => !cause.value || hasCause(kernel))
      .filter(nameTest(filter.value));
    for (const view of views) view.fill(chosen);
    const count = `${grouped(chosen.length)} of ${grouped(kernels.length)}`;
    byId("status").textContent = chosen.length ? `${count} shown` : "No kernel matches";
    byId("plotted").textContent =
      chosen.length < kernels.length ? `Filtered to ${count}.` : "Click a point for its kernel.";
  }

  for (const control of [filter, changed, cause]) control.addEventListener("input", refresh);
  for (const button of document.querySelectorAll("[data-cause]")) {
    button.addEventListener("click", () => {
      [filter.value, changed.checked, cause.value] = ["", false, button.dataset.cause];
      refresh();
      cause.focus({ preventScroll: true });
      byId("kernels").scrollIntoView();
    });
  }
  refresh();
}

try {
  start(await unpack("index"));
} catch (error) {
  byId("status").textContent = `This browser cannot show the kernels: ${error.message}`;
  throw error;
} finally {
  byId("kernels").removeAttribute("aria-busy");
}
