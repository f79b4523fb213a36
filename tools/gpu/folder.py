"""The folder that a machine with a GPU needs: the runner, its files, a plan and a script."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.gpu.launches import Launch
from tools.gpu.runs import Run, runs_of
from tools.process import DevError, in_parallel

RUNNER = "ptxopt-bench"
STAND_IN = "executor-driver.so"
BUDGET = 540
TIMEOUT = 20
SCRIPT = f"""#!/bin/sh
# Options go to {RUNNER}, and override these. It runs in this folder, but --output is the caller's.
for option do
    shift
    case $option in
    --output=[!/]*) option=--output=$PWD/${{option#--output=}} ;;
    esac
    set -- "$@" "$option"
done
cd "$(dirname "$0")" || exit
exec ./{RUNNER} --plan=plan --budget={BUDGET} --timeout={TIMEOUT} --caches=both "$@"
"""


class _Files:
    """Writes each text once, and gives different texts different names."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names: dict[tuple[str, bytes], str] = {}
        self.uses: Counter[str] = Counter()

    def name_of(self, stem: str, suffix: str, text: bytes) -> str:
        if (stem, text) not in self.names:
            self.uses[stem + suffix] += 1
            count = self.uses[stem + suffix]
            self.names[stem, text] = f"{stem}{f'-{count}' if count > 1 else ''}{suffix}"
            (self.folder / self.names[stem, text]).write_bytes(text)
        return self.names[stem, text]


def _plan_lines(files: _Files, name: str, runs: Sequence[tuple[str, Run]]) -> Iterator[str]:
    """Runs of one launch stand together, so that its buffers are filled once."""
    stem = name.replace("/", "-")
    by_launch: dict[Launch, list[tuple[str, Run]]] = {}
    for producer, run in runs:
        by_launch.setdefault(run.launch, []).append((producer, run))
    for launch, group in by_launch.items():
        change = group[0][1].change
        launch_stem = f"{stem}.{launch.kernel}{'.varied' if change else ''}"
        launch_file = files.name_of(launch_stem, ".launch", launch.text(change).encode())
        for producer, run in group:
            before = files.name_of(f"{stem}.{producer}", ".ptx", run.original)
            after = files.name_of(f"{stem}.{producer}.{run.label}", ".ptx", run.optimized)
            yield f"{launch_file} {before} {after} {', '.join(run.settings)}\n"


def _fill(
    folder: Path, built: Path, names: Sequence[str], producers: Sequence[str], *flags: str
) -> None:
    def runs(name: str) -> list[tuple[str, Run]]:
        return [(each, run) for each in producers for run in runs_of(built, name, each, flags)]

    for program in (RUNNER, STAND_IN):
        shutil.copy(built / program, folder)
    # If time runs out, it is the report cases that have been measured.
    ordered = sorted(names, key=lambda name: (not name.startswith("reports/"), "trap_" in name))
    files = _Files(folder)
    with (folder / "plan").open("w") as plan:
        for name, found in zip(ordered, in_parallel(runs, ordered), strict=True):
            plan.writelines(_plan_lines(files, name, found))
    (folder / "run").write_text(SCRIPT)
    (folder / "run").chmod(0o755)


def prepare(
    folder: Path, built: Path, names: Sequence[str], producers: Sequence[str], *flags: str
) -> None:
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise DevError(f"cannot make {folder}: {error.strerror}") from error
    try:
        _fill(folder, built, names, producers, *flags)
    except BaseException:
        shutil.rmtree(folder)
        raise
