"""What is Triton's alone."""

import subprocess

import pytest

from tests.support.adoption import environment
from tests.support.jits import Jit, is_promoted


@pytest.fixture
def jit(tmp_path):
    return Jit("triton", tmp_path)


def test_another_hook_keeps_its_stages_and_its_key(jit):
    seen = jit.run("""
        import jit
        knobs = jit.triton.knobs.runtime
        seen["calls"], version = 0, "1"

        def theirs(*arguments):
            seen["calls"] += bool(arguments)
            return None if arguments else (version, version)

        knobs.add_stages_inspection_hook = theirs
        ptxopt.enable("--restrict")
        jit.load(), jit.load()
        version = "2"
        seen["cubin"] = jit.load()
        ptxopt.disable()
        seen["is_restored"] = knobs.add_stages_inspection_hook is theirs
    """)
    assert seen.calls == 2 and seen.is_restored and is_promoted(seen.cubin)


def test_a_script_with_no_edit(jit):
    script = jit.folder / "script.py"
    script.write_text("import for_triton\nopen('k.cubin', 'wb').write(for_triton.load())")
    flags = ["--report", "--remarks", "--restrict=copy"]
    options = {"env": environment(**jit.variables), "cwd": jit.folder, "text": True}
    command = [jit.python, "-m", "ptxopt", *flags, script]
    said = subprocess.run(command, capture_output=True, check=True, **options).stderr
    assert is_promoted((jit.folder / "k.cubin").read_bytes())
    assert "[promote-nc]" in said and "\nTriton  copy " in said


def test_the_flags_of_the_wrapper_are_in_the_key(jit, build):
    def loaded(flags):
        wrapper = build / "ptxopt-ptxas"
        real = next(jit.python.parents[1].glob("lib/*/*/triton/backends/*/bin/ptxas-blackwell"))
        variables = {"TRITON_PTXAS_BLACKWELL_PATH": wrapper, "PTXOPT_PTXAS": real}
        code = 'import jit\nseen["cubin"] = jit.load()'
        return jit.run(code, PTXOPT_FLAGS=flags, **variables).cubin

    assert is_promoted(loaded("--restrict --strict"))
    assert not is_promoted(loaded("--strict"))
