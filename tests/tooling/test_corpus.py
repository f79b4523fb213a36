"""How the corpus is made and chosen."""

import sys

import pytest

from tools import corpus, install, sass
from tools.corpus.applications import Application
from tools.corpus.jits import Jit
from tools.process import DevError

TO_PTX = """import sys
from pathlib import Path
kernels = Path(__file__).parent / "kernels"
with Path(__file__).with_name("runs").open("a") as runs:
    runs.write("+")
for source in kernels.glob("*.py"):
    Path(sys.argv[1], source.stem + ".ptx").write_text(str(eval(source.read_text())))
"""


def module(target=90, version="8.0", body=".visible .entry k() { ret; }"):
    return f".version {version}\n.target sm_{target}\n.address_size 64\n{body}\n"


def test_application_gives_each_module_with_kernels_once_for_its_newest_target(tmp_path):
    texts = {
        "old": module(90),
        "new": module(120),
        "new_again": module(120),
        "other": module(120, body=".visible .entry other() { ret; }"),
        "empty": module(120, body=""),
    }

    def fill(folder):
        for name, text in texts.items():
            (folder / f"{name}.ptx").write_text(text)

    def chosen(wanted):
        return [path.stem for path in Application(fill).modules(tmp_path / "program", wanted)]

    assert chosen(lambda name: True) == ["new", "other"]
    assert chosen(lambda name: name in ("old", "new_again", "other")) == ["other"]


def test_jit_runs_again_only_when_its_kernels_or_versions_change(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "python_with", lambda *requirements: sys.executable)
    scripts = tmp_path / "scripts"
    (scripts / "kernels").mkdir(parents=True)
    (scripts / "to_ptx.py").write_text(TO_PTX)
    kernel = scripts / "kernels" / "first.py"

    def made(version="jit==1"):
        modules = Jit(scripts, (version,)).modules(tmp_path / "made", lambda name: True)
        return {path.stem: path.read_text() for path in modules}, (scripts / "runs").read_text()

    kernel.write_text("1 + 1")
    assert made() == made() == ({"first": "2"}, "+")
    kernel.write_text("1 / 0")
    with pytest.raises(DevError, match="ZeroDivisionError"):
        made()
    kernel.write_text("1 + 2")
    assert made() == ({"first": "3"}, "+++")
    kernel.rename(kernel.with_stem("second"))
    assert made() == ({"second": "3"}, "++++")
    assert made("jit==2") == ({"second": "3"}, "+++++")


@pytest.mark.parametrize(
    ("version", "release"), [("8.8", "13.0"), ("9.0", "13.0"), ("9.4", "13.5")]
)
def test_version_chooses_a_ptxas_whose_cubin_is_read(version, release):
    ptx = f"// .version 9.9\n{module(version=version)}".encode()
    assert f"release {release}," in install.version_of(install.ptxas_for(ptx))
    assert sass.assemble(ptx).total()["instructions"] > 0


@pytest.mark.heavy
@pytest.mark.parametrize("jit", corpus.SAMPLES["jits"])
def test_jit_gives_twenty_kernels_for_hopper(jit):
    texts = [path.read_bytes() for path in corpus.modules([jit])]
    assert sum(text.count(b".entry ") for text in texts) >= 20
    assert {sass.arch_of(text) for text in texts} <= {"sm_90", "sm_90a"}
