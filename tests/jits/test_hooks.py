"""What holds for each of the four JITs."""

import pytest

from tests.support.adoption import script
from tests.support.jits import JITS, Jit, is_promoted, registers, sass
from tools import install
from tools.paths import ROOT


@pytest.fixture(params=JITS)
def jit(request, tmp_path):
    return Jit(request.param, tmp_path)


def test_a_change_of_flags_takes_effect_at_once(jit):
    seen = jit.run("""
        import gc
        import jit
        seen["plain"] = jit.load()
        ptxopt.enable("--restrict")
        seen["promised"] = jit.load()
        seen["again"] = jit.load()
        gc.freeze()  # as servers do before they fork
        ptxopt.enable("-O0")
        seen["withdrawn"] = jit.load()
        ptxopt.enable("--restrict")
        seen["renewed"] = jit.load()
        ptxopt.disable()
        seen["disabled"] = jit.load()
        ptxopt.summary()
    """)
    assert seen.warnings == []
    assert not is_promoted(seen.plain) and is_promoted(seen.promised)
    assert seen.promised == seen.again == seen.renewed
    assert sass(seen.withdrawn) == sass(seen.plain)
    assert seen.disabled == seen.plain

    promised, withdrawn = seen.gains
    assert (promised.kernel, promised.flags, withdrawn.note) == (
        "copy",
        ("--restrict",),
        "unchanged",
    )
    assert promised.before.registers == registers(seen.plain)
    assert promised.after.registers == registers(seen.promised)
    shown = [line.split()[1] for line in seen.printed.splitlines() if line][-6:]
    assert shown == ["--restrict", "kernel", "copy", "-O0", "kernel", "copy"]


def test_the_disk_cache_is_keyed_on_flags_and_version(jit):
    enabled_first = 'ptxopt.enable("--restrict")\nimport jit\nseen["promised"] = jit.load()\n'
    first = jit.run(enabled_first)
    assert is_promoted(first.promised) and len(first.gains) == 1

    second = jit.run(enabled_first + 'ptxopt.disable()\nseen["disabled"] = jit.load()')
    assert second.promised == first.promised
    assert second.gains == (), "it came from the disk"
    assert not is_promoted(second.disabled)

    assert not is_promoted(jit.run('import jit\nseen["plain"] = jit.load()').plain)
    newer = jit.run('ptxopt._library.version = lambda: "9.9.9"\n' + enabled_first)
    assert is_promoted(newer.promised) and len(newer.gains) == 1


def test_flags_for_one_kernel(jit):
    # The parameter `step`, as the PTX numbers it.
    step = {"triton": 2, "numba": 14, "warp": 3, "cupy": 2}[jit.name]
    seen = jit.run(f"""
        import jit
        for label, flags in dict(
            promised=["--restrict=copy", "--skip=absent"],
            skipped=["--restrict", "--skip=copy"],
            assumed=["--assume=same-or-disjoint:copy"],
            special=["--specialize=copy:{step}=4"],
        ).items():
            ptxopt.enable(*flags)
            seen[label] = jit.load("copy"), jit.load("copy_too")
        ptxopt.summary()
    """)
    assert seen.warnings == []
    assert [*map(is_promoted, seen.promised)] == [True, False]
    assert [*map(is_promoted, seen.skipped)] == [False, True]
    assert [*map(is_promoted, seen.assumed)] == [True, False]
    special, other = seen.gains[-2:]
    assert special.after.with_fallback and special.after.instructions < special.before.instructions
    assert not other.after.with_fallback
    unmatched = [line for line in seen.printed.splitlines() if "named none" in line]
    assert unmatched == ["--skip=absent named none of these."]


def test_the_way_through_ptxopt_costs_nothing(jit):
    """--reprint changes the text but no instruction, so the SASS must be the JIT's own."""
    variants = {
        "triton": [{}, {"enable_fp_fusion": True, "maxnreg": 24}],
        "numba": [{}, {"fastmath": True, "max_registers": 24, "lineinfo": True}],
        "warp": [{}, {"fuse_fp": False, "lineinfo": True}],
        "cupy": [{}, {"options": ("--fmad=false", "-maxrregcount=24", "-Xptxas", "-dlcm=cg")}],
    }[jit.name]
    seen = jit.run(f"""
        import jit
        seen["pairs"] = []
        for options in {variants}:
            own = jit.load(**options)
            ptxopt.enable("-O0", "--reprint")
            seen["pairs"].append((own, jit.load(**options)))
            ptxopt.disable()
    """)
    assert [gain.note for gain in seen.gains] == ["", ""]
    for own, hooked in seen.pairs:
        assert sass(hooked) == sass(own) and registers(hooked) == registers(own)


def test_a_failure_leaves_the_original(jit, tmp_path):
    """This ptxas refuses what ptxopt wrote, and the second wrapper crashes."""
    real = install.newer_ptxas() if jit.name in ("triton", "warp") else install.nvidia("ptxas")
    picky = script(
        tmp_path / "picky",
        f'case "$*" in *optimized.ptx*) echo "no, thanks" >&2; exit 1;; esac; exec {real} "$@"',
    )
    crashing = script(tmp_path / "crashing", "kill -SEGV $$")
    seen = jit.run(
        f"""
        import pathlib
        import jit
        ptxopt.enable("--restrict")
        seen["refused"] = jit.load(), jit.load("copy_too")
        ptxopt.enable("--restrict", "--strict")
        try:
            jit.load()
        except ptxopt.Error as error:
            seen["error"] = str(error)
        ptxopt._jits.programs.wrapper = lambda: pathlib.Path("{crashing}")
        ptxopt.enable("--restrict")
        seen["crashed"] = jit.load()
        ptxopt.disable()
        seen["plain"] = jit.load()
        """,
        PTXOPT_PTXAS=picky,
        TRITON_PTXAS_BLACKWELL_PATH=picky,
    )
    refusal, crash = seen.warnings
    assert "keeps its own code" in refusal and "no, thanks" in refusal and "-11" in crash
    assert "no, thanks" in seen.error
    assert sass(seen.refused[0]) == sass(seen.crashed) == sass(seen.plain)
    assert not is_promoted(seen.refused[1])
    assert [gain.note[:7] for gain in seen.gains] == ["failed:"] * 3


def test_another_shape_is_left_alone(jit):
    reshape = {
        "triton": "jit.triton.compile = lambda source: None",
        "numba": "library = jit.codegen.CUDACodeLibrary\nlibrary.get_lto_ptx = lambda self: None",
        "warp": "jit.wp._src.context.load_aot_module = lambda name: None",
        "cupy": "jit.cp._core.raw._get_raw_module = jit.cp._core.raw._get_raw_module.__wrapped__",
    }[jit.name]
    seen = jit.run(
        f"import jit\n{reshape}\n"
        'ptxopt.enable("--restrict")\nptxopt.enable("--restrict", "-O3")\n'
        'seen["cubin"] = jit.load()'
    )
    [warning] = seen.warnings
    assert "alone" in warning and "tested with" in warning
    assert not is_promoted(seen.cubin) and seen.gains == ()


def test_the_example(jit):
    [example] = (ROOT / "examples/jits").glob(f"{jit.name}_*.py")
    stand_in = "import jit\n" if jit.name in ("numba", "cupy") else ""
    seen = jit.run(f"{stand_in}import runpy\nrunpy.run_path('{example}', run_name='__main__')")
    gain = seen.gains[-1]
    assert seen.warnings == [] and gain.kernel in seen.printed
    counts = ("instructions", "accesses", "waits")
    assert any(getattr(gain.after, count) < getattr(gain.before, count) for count in counts)
