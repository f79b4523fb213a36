"""Real PTX from other projects, made on demand into $PTXOPT_CACHE/corpus/SOURCE/."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from tools.corpus import applications, jits, libraries
from tools.paths import CACHE
from tools.process import DevError

FOLDER = CACHE / "corpus"
EVERY_SOURCE = libraries.SOURCES | applications.SOURCES | jits.SOURCES

# Names for fixed parts of the corpus.
SAMPLES = {
    "sample": (
        "tensor",
        "libclc",
        "halide",
        "nvjpeg/nvjpeg.[125679]",
        "nvjpeg/nvjpeg.10",
        "gcc/libc.lib_a-str[c-l]*",
        "gcc/libgomp.t*",
        "debug/cub_scan.nvcc-lineinfo",
    ),
    # Modules in which frames are filled from parameters, and a spread of the others.
    "npp-sample": ("npp/nppicc.10", "npp/nppig.[24]", "npp/nppif.54", "npp/*.[135]0"),
    "libraries": ("nvjpeg", "curand", "cub", "thrust", "npp-sample"),
    # The rest is a large download, so `all` leaves it out.
    "all": tuple(libraries.SOURCES),
    "applications": tuple(applications.SOURCES),
    "application-sample": applications.SAMPLE,
    "jits": tuple(jits.SOURCES),
}

SELECTION_HELP = (
    f"a source ({', '.join(EVERY_SOURCE)}), SOURCE/GLOB for some of its modules, "
    f"or one of {', '.join(SAMPLES)}"
)


def _selected(selection: str) -> list[Path]:
    if selection in SAMPLES:
        return modules(SAMPLES[selection])
    source, _, pattern = selection.partition("/")
    if source not in EVERY_SOURCE:
        raise DevError(f"'{selection}' is not {SELECTION_HELP}")
    found = EVERY_SOURCE[source].modules(
        FOLDER / source, lambda name: fnmatch(name, pattern or "*")
    )
    if not found:
        raise DevError(f"no module of the corpus matches '{selection}'")
    return found


def modules(selections: Iterable[str]) -> list[Path]:
    """The modules that these selections name, made if need be."""
    return list(dict.fromkeys(path for each in selections for path in _selected(each)))


def name_of(module: Path) -> str:
    return f"{module.parent.name}/{module.stem}"
