"""What ptxas makes of a module. Results are cached by content, as ptxas is the slow step."""

import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

from tools import cache, install
from tools.process import DevError, attempt, output_of

OLDEST_ARCH = 75
CODE_AND_DATA = re.compile(r"(\.rela?)?\.(text\.|nv\.(constant|global|shared|local))")
TEXT_SECTION = re.compile(r"^\s*\.section\s+\.text\.([^,]+),.*$", re.MULTILINE)
OPCODE = re.compile(r"^\s+/\*[0-9a-f]+\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)", re.MULTILINE)
PROPERTIES = re.compile(
    r"Function properties for (?P<name>\S+)\s+(?P<frame>\d+) bytes stack frame, "
    r"(?P<stores>\d+) bytes spill stores, (?P<loads>\d+) bytes spill loads"
    r"(?:\s+ptxas info\s+: Used (?P<registers>\d+) registers"
    r"(?:.*?(?P<cumulative>\d+) bytes cumulative stack)?)?"
)
ACCESS_KINDS = {
    "LDL": "local",
    "STL": "local",
    "LD": "generic",
    "ST": "generic",
    "ATOM": "generic",
    "LDG": "loads",
    "STG": "stores",
}

# Figures by name: stack and spills are bytes; loads, stores and nc count global accesses.
Figures = Counter[str]
RESOURCES = ("registers", "stack", "spills")
FIGURES = ("instructions", *RESOURCES, "local", "generic", "loads", "stores", "nc")


class AssemblyError(DevError):
    """ptxas refused a module."""


def total(functions: Iterable[Figures]) -> Figures:
    summed: Figures = Counter()
    for figures in functions:
        summed.update(figures)
    return summed


def _sections(cubin: bytes) -> Iterator[bytes | str]:
    """Code, data and their relocations. Names inside functions end in a line number, left out."""
    elf = ELFFile(io.BytesIO(cubin))
    for section in elf.iter_sections():
        if not CODE_AND_DATA.match(section.name):
            continue
        yield f"{section.name} {section['sh_size']} {section['sh_addralign']}"
        if isinstance(section, RelocationSection):
            symbols = elf.get_section(section["sh_link"])
            assert isinstance(symbols, SymbolTableSection)
            for relocation in section.iter_relocations():
                name = re.sub(r"__\d+$", "", symbols.get_symbol(relocation["r_info_sym"]).name)
                addend = relocation["r_addend"] if relocation.is_RELA() else 0
                yield f"{relocation['r_offset']} {relocation['r_info_type']} {name} {addend}"
        else:
            start = section["sh_offset"]
            has_bytes = section["sh_type"] != "SHT_NOBITS" and not re.match(
                r"\.nv\.(shared|local|global$)", section.name
            )
            yield cubin[start : start + section["sh_size"]] if has_bytes else b""


def count_instructions(listing: str) -> dict[str, Figures]:
    """The instruction figures of each function in nvdisasm's listing. Padding is not counted."""
    parts = TEXT_SECTION.split(listing)
    functions: dict[str, Figures] = {}
    for name, text in zip(parts[1::2], parts[2::2], strict=True):
        figures = functions[name] = Counter()
        for opcode, count in Counter(OPCODE.findall(text)).items():
            base, *modifiers = opcode.split(".")
            if base != "NOP":
                figures["instructions"] += count
            if base in ACCESS_KINDS:
                figures[ACCESS_KINDS[base]] += count
            if base == "LDG" and "CONSTANT" in modifiers:
                figures["nc"] += count
    return functions


@dataclass(frozen=True)
class Assembly:
    key: str
    log: str

    def cubin(self) -> bytes:
        return gzip.decompress(cache.entry("cubin", self.key).read_bytes())

    def code_and_data(self) -> str:
        """A digest that is equal for two modules that run alike, whatever their line numbers."""
        return cache.remembered(
            "sections", self.key, lambda: cache.digest(*_sections(self.cubin()))
        )

    def listing(self) -> str:
        with cache.scratch() as folder:
            cubin = folder / "module.cubin"
            cubin.write_bytes(self.cubin())
            return output_of([install.nvidia("nvdisasm"), "-c", "-ndf", cubin]).decode()

    def resources(self) -> dict[str, Figures]:
        """Registers, stack and spills of each function, which need no disassembly."""
        return {
            found["name"]: Counter(
                registers=int(found["registers"] or 0),
                stack=max(int(found["frame"]), int(found["cumulative"] or 0)),
                spills=int(found["stores"]) + int(found["loads"]),
            )
            for found in PROPERTIES.finditer(self.log)
        }

    def functions(self) -> dict[str, Figures]:
        """All figures of each function. A callee linked into a kernel counts with that kernel."""
        counts = cache.remembered(
            "instructions", self.code_and_data(), lambda: count_instructions(self.listing())
        )
        functions = self.resources()
        for name, figures in counts.items():
            functions.setdefault(name, Counter()).update(figures)
        return functions

    def total(self) -> Figures:
        return total(self.functions().values())


def arch_of(ptx: bytes) -> str:
    """The module's own target, or the oldest that ptxas still has."""
    target = re.search(rb"^\s*\.target\s.*?\b(sm_(\d+)\w?)", ptx, re.MULTILINE)
    return target[1].decode() if target and int(target[2]) >= OLDEST_ARCH else f"sm_{OLDEST_ARCH}"


def assemble(ptx: bytes, arch: str | None = None, *, relocatable: bool = False) -> Assembly:
    """Runs ptxas, or raises AssemblyError. `relocatable` is its -c, which allows extern symbols."""
    ptxas = install.ptxas_for(ptx)
    flags = ["-v", f"-arch={arch or arch_of(ptx)}", *(["-c"] if relocatable else [])]
    key = cache.digest(install.version_of(ptxas), *flags, ptx)

    def run_ptxas() -> tuple[int, str]:
        with cache.scratch() as folder:
            (folder / "module.ptx").write_bytes(ptx)
            done = attempt([ptxas, *flags, "module.ptx", "-o", "module.cubin"], cwd=folder)
            if done.returncode < 0:
                raise AssemblyError(f"ptxas was ended by signal {-done.returncode}")
            if done.returncode == 0:
                cubin = (folder / "module.cubin").read_bytes()
                cache.write(cache.entry("cubin", key), gzip.compress(cubin, compresslevel=1))
        return done.returncode, (done.stdout + done.stderr).decode(errors="replace")

    status, log = cache.remembered("ptxas", key, run_ptxas)
    if status != 0:
        errors = [line for line in log.splitlines() if re.search(r"\b(error|fatal)\b", line)]
        raise AssemblyError("\n".join(errors[:5]) or log)
    return Assembly(key, log)
