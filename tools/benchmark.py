"""The parts of the benchmark. Each yields a header, then its rows."""

import os
import resource
import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ptxopt.report import targets
from tools import cache, corpus, install, kernels, sass, shapes
from tools.optimizer import Optimizer
from tools.process import Command, DevError

RUNS = 3
MB = 1_000_000
CPU_LIMIT_SECONDS = 300
LEVELS = ((), ("-O3",))
SHARES = (0.015, 0.04)
"""Of ptxas's time, that ptxopt may take at each of LEVELS."""
ASSEMBLY_GROWTH = 1.5
STEPS = (20_000, 200_000)
GROWTH = 12
"""How many times as much time and memory the longer of STEPS may take."""
GROWTH_OF = dict.fromkeys(("early_exits", "interpreter", "row_of_totals", "totals_in_one_loop"), 15)
SMALL_KERNEL_BYTES = 5000
HUGE_MODULE_BYTES = 100 * MB

Rows = Iterator[Sequence[str]]


def _cpu_seconds(command: Command) -> float:
    """Those of the programs that it waits for are included."""
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env={**os.environ, "LC_ALL": "C"},
    ) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))
        printed = process.stderr.read().decode(errors="replace") if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        line = shlex.join(map(str, command))
        raise DevError(f"{line} ended with status {process.returncode}\n{printed[-3000:]}")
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

    def _optimize(self, module: Path, *level: str) -> Command:
        return [self.ptxopt, *self.flags, *level, module]

    def pipeline(self) -> Rows:
        shares = (f"share, at most {100 * share:g}%" for share in SHARES)
        yield (
            "pipeline",
            "MB",
            "ptxas, s",
            "default, ms",
            "MB/s",
            next(shares),
            "-O3, ms",
            next(shares),
        )
        for name, modules in _real_modules().items():
            commands = [self._optimize(module, *level) for module in modules for level in LEVELS]
            times = _least_seconds(commands, self.runs)
            default, tuned = sum(times[::2]), sum(times[1::2])
            ptxas: Command = [install.nvidia("ptxas"), "-c", "-o", self.folder / "out.cubin"]
            theirs = sum(
                _cpu_seconds([*ptxas, f"-arch={sass.arch_of(module.read_bytes())}", module])
                for module in modules
            )
            size = _size(modules) / MB
            yield (
                name,
                f"{size:.1f}",
                f"{theirs:.1f}",
                f"{default * 1000:.0f}",
                f"{size / default:.0f}",
                _against(default / theirs, SHARES[0], "{:.2%}"),
                f"{tuned * 1000:.0f}",
                _against(tuned / theirs, SHARES[1], "{:.2%}"),
            )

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

    def scaling(self, *level: str) -> Rows:
        ratios = "ratios at most", "time ratio", "memory ratio"
        title = ", ".join([f"{STEPS[0]:,} and {STEPS[1]:,} steps", *level])
        yield title, "input, MB", "ms", "peak, MB", *ratios
        for name, shape in shapes.SHAPES.items():
            if not fnmatch(name, self.shape):
                continue
            modules = [self.folder / f"{steps}.ptx" for steps in STEPS]
            for module, steps in zip(modules, STEPS, strict=True):
                module.write_text(shape(steps))
            commands = [self._optimize(module, *level) for module in modules]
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
    "pipeline": Bench.pipeline,
    "scan": Bench.scan,
    "start": Bench.start,
    "memory": Bench.memory,
    "scaling": Bench.scaling,
    "scaling-O3": lambda bench: bench.scaling("-O3"),
}


def _build_seconds(programs: Path, module: Path, flags: Sequence[str]) -> list[float]:
    """Of ptxas on the original and on the output, and of ptxopt-ptxas with all that it runs."""
    original = module.read_bytes()
    assembler = sass.assembler_for(original)
    arch = assembler.arch_for(targets.target_of(original))
    needs_linking = assembler.assemble(original, arch).is_relocatable
    with cache.scratch() as folder:
        (folder / "out.ptx").write_bytes(Optimizer(programs)(original, *flags))
        options = [f"-arch={arch}", *["-c"] * needs_linking, "-o", str(folder / "out.cubin")]
        variables = f"PTXOPT_PTXAS={assembler.ptxas}", f"PTXOPT_FLAGS={shlex.join(flags)}"
        commands: list[Command] = [
            [assembler.ptxas, *options, module],
            [assembler.ptxas, *options, folder / "out.ptx"],
            ["env", *variables, programs / "ptxopt-ptxas", "--strict", *options, module],
        ]
        return _least_seconds(commands, runs=1)


def build_times(programs: Path, modules: Sequence[Path], *flags: str) -> Rows:
    """What ptxopt's output costs a build. It takes minutes, and so is not among PARTS."""
    limit = f"on the output, at most {ASSEMBLY_GROWTH} times"
    yield "source", "ptxas, s", limit, "ptxopt-ptxas in all, times"
    sums: dict[str, list[list[float]]] = {}
    for module in modules:
        sums.setdefault(module.parent.name, []).append(_build_seconds(programs, module, flags))
    sums["all"] = [times for each in sums.values() for times in each]
    for source, times in sums.items():
        plain, optimized, wrapped = map(sum, zip(*times, strict=True))
        ratio = _against(optimized / plain, ASSEMBLY_GROWTH, "{:.2f}")
        yield source, f"{plain:.1f}", ratio, f"{wrapped / plain:.2f}"
