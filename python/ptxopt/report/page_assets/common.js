// Elements, and the way that figures are shown.

// More is better where `gain` is 1, and less where it is -1. At 0 it depends on the other counts.
const COUNTS = [
  { key: "instructions", label: "Instructions", gain: -1, help: "SASS instructions in hot code" },
  { key: "loop", label: "Loop", gain: -1, help: "Instructions in the longest innermost loop" },
  { key: "registers", label: "Registers", gain: -1, help: "Registers of one thread" },
  { key: "warps", label: "Warps", gain: 1, help: "Resident warps on an SM, by registers" },
  { key: "stack", label: "Stack", gain: -1, help: "Bytes of stack frame" },
  { key: "spills", label: "Spills", gain: -1, help: "Bytes spilled" },
  { key: "all_loads", label: "Loads", gain: -1, help: "Global, generic and local loads" },
  { key: "all_stores", label: "Stores", gain: -1, help: "Global, generic and local stores" },
];
// The table has it where some kernel has a fallback, and so is larger than what a launch runs.
const WHOLE = { key: "whole", label: "Whole", gain: 0, help: "Instructions, with the fallback" };
const countsOf = (kernels) =>
  kernels.some((kernel) => kernel.hasFallback) ? [COUNTS[0], WHOLE, ...COUNTS.slice(1)] : COUNTS;
const FINER_COUNTS = [
  { key: "loads", label: "Global loads", gain: 0, help: "Loads from global memory" },
  { key: "stores", label: "Global stores", gain: 0, help: "Stores to global memory" },
  { key: "nc", label: "Non-coherent", gain: 0, help: "Global loads by the read-only path" },
  { key: "local", label: "Local", gain: -1, help: "Accesses to local memory" },
  { key: "generic", label: "Generic", gain: -1, help: "Accesses through a generic address" },
  { key: "waits", label: "Waits", gain: -1, help: "Runs of global loads with no store between" },
  { key: "threads", label: "Threads", gain: 0, help: "In a block, where the kernel states it" },
];

const byId = (id) => document.getElementById(id);
const grouped = new Intl.NumberFormat("en").format;

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const verdict = (gain) => (gain > 0 ? "better" : gain < 0 ? "worse" : "same");

function change({ ratio }) {
  const sign = ratio < 1 ? "−" : "+";
  const text = ratio === 1 ? "0%" : `${sign}${(100 * Math.abs(ratio - 1)).toFixed(1)}%`;
  return element("span", { className: verdict(1 - ratio) }, text);
}

function beforeAndAfter(kernel, { key, gain }) {
  const [before, after] = [kernel.before[key], kernel.after[key]];
  if (before === after) return element("span", { className: "same" }, grouped(after));
  const result = element("b", { className: gain ? verdict(gain * (after - before)) : "" });
  result.append(grouped(after));
  return element("span", {}, `${grouped(before)} → `, result);
}
