"""The parts of the benchmark. Each yields a header, then its rows."""

import os
import resource
import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from tools import cache, corpus, install, kernels, sass, shapes
from tools.process import Command, DevError

RUNS = 3
MB = 1_000_000
CPU_LIMIT_SECONDS = 300
STEPS = (20_000, 200_000)
GROWTH = 12
"""How many times as much time and memory the longer of STEPS may take."""
GROWTH_OF = dict.fromkeys(("early_exits", "interpreter", "row_of_totals", "totals_in_one_loop"), 15)
SMALL_KERNEL_BYTES = 5000
HUGE_MODULE_BYTES = 100 * MB

Rows = Iterator[Sequence[str]]


def _cpu_seconds(command: Command) -> float:
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env={**os.environ, "LC_ALL": "C"}
    ) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise DevError(f"{shlex.join(map(str, command))} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime


def _least_seconds(commands: Sequence[Command], runs: int) -> list[float]:
    """The commands take turns, so that a busy moment costs them alike."""
    rounds = [[_cpu_seconds(command) for command in commands] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _peak_bytes(command: Command) -> int:
    """Through GNU time, as a child of this process would start with its peak."""
    install.debian("time")
    with cache.scratch() as folder:
        report = folder / "peak"
        _cpu_seconds([install.DEBIAN["time"], "--format=%M", f"--output={report}", *command])
        return int(report.read_text()) * 1024


def _against(value: float, limit: float, form: str) -> str:
    return form.format(value) + ("" if value <= limit else " MISSED")


def _size(paths: Sequence[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def _largest(selection: str) -> Path:
    return max(corpus.modules([selection]), key=lambda path: path.stat().st_size)


def _real_modules() -> dict[str, list[Path]]:
    return {
        "nvJPEG": corpus.modules(["nvjpeg"]),
        "NPP's largest module": [_largest("npp")],
        "CUB": corpus.modules(["cub"]),
    }


def _write_huge_module(path: Path) -> Path:
    """nvJPEG's largest module over and over, each time with other names."""
    header, marker, body = _largest("nvjpeg").read_bytes().partition(b".address_size 64")
    copies = range(HUGE_MODULE_BYTES // len(body) + 1)
    path.write_bytes(header + marker + b"".join(body.replace(b"_Z", b"_%d" % n) for n in copies))
    return path


@dataclass(frozen=True)
class Bench:
    ptxopt: Path
    flags: list[str]
    runs: int
    shape: str
    folder: Path

    def _optimize(self, module: Path) -> Command:
        return [self.ptxopt, *self.flags, module]

    def pipeline(self) -> Rows:
        yield "default pipeline", "MB", "ptxas, s", "ptxopt, ms", "MB/s", "share, at most 2%"
        for name, modules in _real_modules().items():
            ours = sum(_least_seconds([self._optimize(module) for module in modules], self.runs))
            ptxas: Command = [install.nvidia("ptxas"), "-c", "-o", self.folder / "out.cubin"]
            theirs = sum(
                _cpu_seconds([*ptxas, f"-arch={sass.arch_of(module.read_bytes())}", module])
                for module in modules
            )
            size = _size(modules) / MB
            figures = f"{size:.1f}", f"{theirs:.1f}", f"{ours * 1000:.0f}", f"{size / ours:.0f}"
            yield name, *figures, _against(ours / theirs, 0.02, "{:.2%}")

    def scan(self) -> Rows:
        yield "-O0", "wc -w, ms", "ptxopt, ms", "ratio, at most 1.5"
        for name, modules in _real_modules().items():
            commands: list[Command] = []
            for module in modules:
                commands += [["wc", "-w", module], [self.ptxopt, "-O0", module]]
            times = _least_seconds(commands, self.runs)
            theirs, ours = sum(times[::2]), sum(times[1::2])
            ratio = _against(ours / theirs, 1.5, "{:.2f}")
            yield name, f"{theirs * 1000:.1f}", f"{ours * 1000:.1f}", ratio

    def start(self) -> Rows:
        yield "small kernel", "bytes", "/bin/true, ms", "ptxopt, ms", "ratio, at most 2"
        modules = [kernels.ptx(name, "nvcc") for name in kernels.names()]
        module = min(modules, key=lambda path: abs(_size([path]) - SMALL_KERNEL_BYTES))
        theirs, ours = _least_seconds([["/bin/true"], self._optimize(module)], 100 * self.runs)
        figures = str(_size([module])), f"{theirs * 1000:.2f}", f"{ours * 1000:.2f}"
        yield module.stem, *figures, _against(ours / theirs, 2, "{:.2f}")

    def memory(self) -> Rows:
        yield "peak memory", "input, MB", "limit: 8 x input + 16 MB", "peak, MB"
        inputs = _real_modules()
        inputs["largest debug module"] = corpus.modules(["debug"])
        inputs["clang -O0"] = corpus.modules(["debug/*-O0"])
        inputs["nvJPEG, repeated"] = [_write_huge_module(self.folder / "huge.ptx")]
        for name, modules in inputs.items():
            module = max(modules, key=lambda path: _size([path]))
            size = _size([module]) / MB
            peak, limit = _peak_bytes(self._optimize(module)) / MB, 8 * size + 16
            yield name, f"{size:.1f}", f"{limit:.0f}", _against(peak, limit, "{:.0f}")

    def scaling(self) -> Rows:
        ratios = "ratios at most", "time ratio", "memory ratio"
        yield f"{STEPS[0]:,} and {STEPS[1]:,} steps", "input, MB", "ms", "peak, MB", *ratios
        for name, shape in shapes.SHAPES.items():
            if not fnmatch(name, self.shape):
                continue
            modules = [self.folder / f"{steps}.ptx" for steps in STEPS]
            for module, steps in zip(modules, STEPS, strict=True):
                module.write_text(shape(steps))
            commands = [self._optimize(module) for module in modules]
            short, long = _least_seconds(commands, self.runs)
            small, large = map(_peak_bytes, commands)
            limit = GROWTH_OF.get(name, GROWTH)
            yield (
                name,
                ", ".join(f"{_size([module]) / MB:.1f}" for module in modules),
                f"{short * 1000:.0f}, {long * 1000:.0f}",
                f"{small / MB:.0f}, {large / MB:.0f}",
                str(limit),
                _against(long / short, limit, "{:.1f}"),
                _against(large / small, limit, "{:.1f}"),
            )


PARTS: dict[str, Callable[[Bench], Rows]] = {
    part.__name__: part
    for part in (Bench.pipeline, Bench.scan, Bench.start, Bench.memory, Bench.scaling)
}
