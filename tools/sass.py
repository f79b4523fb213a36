"""ptxopt-report's way to assemble and count, with the tools and the cache of ./dev."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

from ptxopt.report import assembler, errors, sass, targets
from tools import cache, install
from tools.process import DevError

OLDEST_ARCH = 75
CODE_AND_DATA = re.compile(r"(\.rela?)?\.(text\.|nv\.(constant|global|shared|local))")

Figures = sass.Figures
RESOURCES = ("registers", "stack", "spills")
FIGURES = ("instructions", *RESOURCES, "local", "generic", "loads", "stores", "nc", "waits")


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


class Assembly(assembler.Assembly):
    def code_and_data(self) -> str:
        """A digest that is equal for two modules that run alike, whatever their line numbers."""
        return cache.remembered(
            "sections", self.key, lambda: cache.digest(*_sections(self.cubin()))
        )

    def total(self) -> Figures:
        return total(self.functions().values())


def arch_of(ptx: bytes) -> str:
    """The module's own target, or the oldest that ptxas still has."""
    target = targets.target_of(ptx)
    return target if targets.number_of(target) >= OLDEST_ARCH else f"sm_{OLDEST_ARCH}"


def assembler_for(ptx: bytes) -> assembler.Assembler:
    return assembler.Assembler(install.ptxas_for(ptx), install.nvidia("nvdisasm"), cache.STORE)


def assemble(ptx: bytes, arch: str | None = None, *, relocatable: bool | None = False) -> Assembly:
    """Runs ptxas, or raises AssemblyError. `relocatable` is as for Assembler.assemble."""
    try:
        made = assembler_for(ptx).assemble(ptx, arch or arch_of(ptx), relocatable)
    except errors.AssemblyError as error:
        raise AssemblyError(str(error)) from error
    return Assembly(made.assembler, made.key, made.log, made.is_relocatable, made.block_sizes)
