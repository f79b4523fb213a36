"""Inputs on which the libFuzzer targets once failed. Most are not valid PTX."""

import pytest

from tools.paths import TESTS

FLAG_SETS = [
    ["-O0", "--reprint"],
    ["--verify-each", "--remarks", "--print-ssa"],
    ["--verify-each", "--restrict", "--assume=global-pointers,no-index-wrap,frame-objects"],
]


@pytest.mark.parametrize("flags", FLAG_SETS, ids=" ".join)
@pytest.mark.parametrize("path", sorted(TESTS.glob("fuzz/found/*.ptx")), ids=lambda path: path.stem)
def test_refused_with_a_place_or_made_into_readable_output(path, flags, run_program):
    done = run_program("ptxopt", *flags, path)
    assert "internal error" not in done.stderr
    if done.returncode == 1:
        assert done.stderr.startswith(f"{path}:")
    else:
        assert done.returncode == 0, done.stderr
        assert run_program("ptxopt", "-O0", input=done.stdout).returncode == 0


@pytest.mark.parametrize(
    "malformed",
    [
        "selp.b64 d, d, d",
        "mad.lo.s64 d, d, d",
        "add.s64 d, d",
        "cvta.global.u64 d",
        "ld.u64 d",
        "ld.u64 5, [d]",
        "add.s64 d, d, ()",
        "not.pred d, d",
        "add.s64 d, d, d|d",
        "ld.v2.u64 {d, 0}, [d]",
        "add.s64 [d], d, d",
    ],
)
def test_function_with_a_malformed_instruction_is_left_alone(malformed, optimize):
    text = f""".version 8.0 .target sm_90 .address_size 64
        .entry k() {{ .reg .b64 d, dead; mov.b64 dead, 0; {malformed}; st.u32 [d], 1; }}""".encode()
    output, remarks = optimize.run(text, "--remarks")
    assert output == text
    assert "left alone" in remarks
