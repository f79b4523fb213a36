"""However a file was saved, and in whatever locale it is read, the code is the same."""

import re

import pytest

from tests.support.adoption import call, environment
from tools import kernels, sass

BOM = b"\xef\xbb\xbf"
WAYS_TO_SAVE = {
    "crlf": lambda ptx: ptx.replace(b"\n", b"\r\n"),
    "lone-cr": lambda ptx: re.sub(rb"//.*", b"", ptx).replace(b"\n", b"\r"),
    "bom": lambda ptx: BOM + ptx,
    "notepad": lambda ptx: BOM + ptx.replace(b"\n", b"\r\n").rstrip(),
    "spaces-for-tabs": lambda ptx: ptx.expandtabs(4),
    "tabs-for-spaces": lambda ptx: ptx.replace(b" ", b"\t"),
    "trailing-blanks": lambda ptx: ptx.replace(b"\n", b" \t\n\n"),
    "no-final-newline": lambda ptx: ptx.rstrip(),
    "trailing-nul": lambda ptx: ptx + b"\0",
    "one-line": lambda ptx: re.sub(rb"//.*", b"", ptx).replace(b"\n", b" "),
    "utf-8-comments": lambda ptx: ptx.replace(b";\n", "; // café 漢\n".encode()),
    "latin-1-comments": lambda ptx: ptx.replace(b";\n", b"; /* caf\xe9 */\n"),
    "accented-source-path": lambda ptx: ptx + '.file 1 "/home/zoé/k.cu"\n'.encode(),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("kernel", ["param_functor_copy", "nc_member_stencil"])
def test_same_code_as_the_clean_file(run_program, tmp_path, kernel, way):
    def code_of(ptx):
        path = tmp_path / "résumé 1.ptx"
        path.write_bytes(ptx)
        done = run_program("ptxopt", "--restrict", path, text=False)
        assert (done.returncode, done.stderr) == (0, b"")
        return sass.assemble(done.stdout, kernels.ARCH).code_and_data()

    clean = kernels.ptx(kernel, "nvcc").read_bytes()
    assert (
        code_of(WAYS_TO_SAVE[way](clean)) == code_of(clean) != sass.assemble(clean).code_and_data()
    )


def test_locale_changes_nothing(run_program, awkward_locale):
    ptx = kernels.ptx("param_functor_copy", "nvcc").read_text()
    ptx += ".global .f64 scale[2] = {1.5, 2.25e3};\n"
    flags = ["--reprint", "--restrict=[A-z]*", "--remarks", "--stats"]
    assert call("locale", "decimal_point", env=awkward_locale) == ",\n"
    plain = run_program("ptxopt", *flags, input=ptx, env=environment(LC_ALL="C"))
    other = run_program("ptxopt", *flags, input=ptx, env=awkward_locale)
    assert (other.returncode, other.stdout, other.stderr) == (0, plain.stdout, plain.stderr)
