"""./dev results: its tables have their places, and its counts can move."""

import pytest

from ptxopt.report.model import Counts, Kernel
from tools.process import DevError
from tools.results import pages, real_code, small_kernels
from tools.results.tables import README, TABLES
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


def test_kernels_are_counted_by_what_happens_to_them():
    def kernel(after, diff):
        return Kernel("k", "k", "m", "sm_90", Counts(100, stack=8), Counts(after), diff)

    kernels = kernel(100, ""), kernel(100, "-"), kernel(95, "-"), kernel(90, "-"), kernel(200, "-")
    expected = ["5", "4", "2", "1", "1", "1.113", "500 → 585", "0", "40 → 0", "0"]
    assert real_code.row_of(kernels) == expected
