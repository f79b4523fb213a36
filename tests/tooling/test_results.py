"""./dev results: its tables have their places, and its counts can move."""

import pytest

from tests.support.adoption import COPY_KERNEL, HEADER, script
from tools.process import DevError
from tools.results import pages, real_code, small_kernels
from tools.results.tables import README, TABLES
from tools.scoreboard.measure import Subject
from tools.table import table_text


def place(name, text=""):
    return f"<!-- ./dev results --only {name} -->\n{text}<!-- end -->\n"


def test_each_table_stands_once_and_is_filled():
    placed = [
        (page, name)
        for page in {page for page, _ in TABLES.values()}
        for name, where in pages.places(page).items()
        if "|" in page.read_text()[where]
    ]
    assert sorted(placed) == sorted((page, name) for name, (page, _) in TABLES.items())


def test_the_readme_s_gains_hold(build):
    written = README.read_text()[pages.places(README)["headline"]]
    assert written.strip() == small_kernels.headline(build).strip(), "./dev results --only headline"


def test_only_the_named_table_is_replaced(tmp_path):
    page = tmp_path / "page.md"
    text = "Before\n{}Between\n" + place("ab", "other\n") + "After\n"
    page.write_text(text.format(place("a", "old\n")))
    for _ in range(2):
        pages.write(page, "a", table_text(["name", "n"], [["one", 1000]]))
    table = "\n| name |    n |\n| ---- | ---: |\n| one  | 1000 |\n\n"
    assert page.read_text() == text.format(place("a", table))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (place("a") + place("a"), "stands twice"),
        (place("a").removesuffix(pages.CLOSING), "has no"),
        (place("a").removesuffix(pages.CLOSING) + place("b"), "has no"),
    ],
)
def test_broken_markers_are_refused(tmp_path, text, complaint):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(DevError, match=complaint):
        pages.places(tmp_path / "page.md")


def test_kernels_are_counted_by_what_happens_to_them(tmp_path):
    def kernel(name, line):
        return COPY_KERNEL.replace("NAME", name).replace("\tst.global", f"{line}\n\tst.global")

    division = "div.u32 %r1, 1000, %r1;"
    lines = {
        "same": ("", ""),
        "neutral": ("", "mov.b32 %r0, 1;"),
        "shorter": (division, ""),
        "longer": ("", division),
    }
    module, output = tmp_path / "module.ptx", tmp_path / "output.ptx"
    for side, path in enumerate([module, output]):
        path.write_text(HEADER + "".join(kernel(name, lines[name][side]) for name in lines))
    script(tmp_path / "ptxopt", f"cat {output}")
    counts = real_code.tally(tmp_path, Subject("module", "source", module, False))
    assert [counts[key] for key in real_code.KERNELS] == [4, 3, 1, 1, 1]
    assert counts["instructions before"] == counts["instructions after"] > 0
