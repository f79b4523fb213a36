"""The page of ptxopt-report --html, opened from a file in Debian's chromium."""

import math
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from ptxopt.report import page_data
from ptxopt.report.model import Counts, Kernel, Obstacle, Report
from ptxopt.report.page import render
from tools import install

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("page")]
expect.set_options(timeout=60_000)  # Only a failure waits this long; a loaded machine is none.

ALIAS = Obstacle("a store may alias the load", "Mark the pointers __restrict__.", "--restrict")
ESCAPE = Obstacle("the frame's address escapes", "Inline the callee.", "")
COUNT_COLUMNS = {
    "Instructions": "instructions",
    "Loop": "loop",
    "Registers": "registers",
    "Warps": "warps",
    "Stack": "stack",
    "Spills": "spills",
    "Loads": "all_loads",
    "Stores": "all_stores",
}


def kernel(name, before, after, /, **fields):
    diff = f"@@ -1,2 +1,2 @@\n // {name}\n-\tld.global\n+\tld.global.nc\n" * (before != after)
    plain = Kernel(
        f"_Z{name}", f"{name}(int)", "a.ptx", "sm_90", Counts(before), Counts(after), diff
    )
    return replace(plain, **fields)


def report(*kernels, **fields):
    return replace(Report(("libapp.so",), (), "13.0", kernels), **fields)


FOUR = (
    kernel("grows", 900, 990, obstacles=(ESCAPE, ALIAS)),
    kernel("halves", 60, 30, name="_Z6secret"),
    kernel("Stays", 200, 200, obstacles=(replace(ALIAS, flags=""),)),
    kernel("gains", 4000, 3800),
)


@pytest.fixture(scope="module")
def tab():
    install.debian("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(offline=True)
        browser.close()


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a report's page. The test fails if that logs anything or asks for anything."""
    path = tmp_path / "report.html"
    events = []
    listeners = {
        "request": lambda request: events.append(request.url),
        "console": lambda message: events.append(message.text),
        "pageerror": lambda error: events.append(error.message),
    }

    def open_page(shown, width=1280, scheme="light"):
        path.write_text(render(shown), encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 900})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(path.as_uri())
        expect(tab.locator("[aria-busy]")).to_have_count(0)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert events == [path.as_uri()]


def names(page):
    return [name.removesuffix("(int)") for name in page.locator("td.short").all_text_contents()]


def sort_by(page, label):
    """By the keyboard. Returns the direction that the column then declares."""
    page.locator("th button", has_text=label).press("Enter")
    expect(page.locator("[aria-sort]")).to_have_text([label])
    return page.locator("[aria-sort]").get_attribute("aria-sort")


def open_first(page):
    page.locator("td.short button").first.press("Enter")
    expect(page.locator("#diff")).not_to_be_empty()


def nodes(page):
    return page.locator("body *:not(script)").count()


def place_in_plot(page, before, after, low, high):
    """Where log scales from low to high put a kernel, within the margins of plot.js."""
    box = page.locator("#plot").bounding_box()
    across, up = (math.log(count / low, high / low) for count in (before, after))
    return {"x": 62 + across * (box["width"] - 86), "y": 12 + (1 - up) * (box["height"] - 58)}


def colour_in_plot(page, place):
    read = """(plot, {x, y}) => {
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(plot, -Math.floor(x), -Math.floor(y));
        return [...copy.getImageData(0, 0, 1, 1).data];
    }"""
    red, _, blue, alpha = page.locator("#plot").evaluate(read, place)
    if not alpha:
        return "none"
    return "blue" if blue > red + 80 else "orange" if red > blue + 80 else "grey"


def test_summary(visit):
    framed = kernel("framed", 1, 2, before=Counts(100, stack=64, all_loads=1500), after=Counts(50))
    left_out = (("b.ptx", "ptxas refuses it"),)
    page = visit(report(framed, *FOUR, flags=("-O2",), left_out=left_out))
    expect(page.locator("#run dd")).to_have_text(["libapp.so", "-O2", "ptxas 13.0"])
    expect(page.locator("#summary")).to_contain_text("These are counts, not times.")
    labels, figures = (
        page.locator(f".tiles {part}").all_inner_texts() for part in ("dt", ".figure")
    )
    assert dict(zip(labels, figures, strict=True)) == {
        "Instructions": "\N{MINUS SIGN}23.5%",
        "Kernels": "5",
        "Gain a tenth or more": "2",
        "Longer": "1",
        "Stack frames removed": "1",
        "Gain resident warps": "0",
        "Loads saved": "1,500",
        "Stores saved": "0",
    }
    expect(page.locator("#summary a")).to_have_text("1 module was left out")
    expect(page.locator("#left-out dl > *")).to_have_text(["b.ptx", "ptxas refuses it"])


def test_a_kernel_with_a_fallback_shows_its_whole_size(visit):
    before, after = Counts(100, whole=100, warps=64), Counts(60, whole=170, warps=48)
    page = visit(report(kernel("tested", 1, 2, before=before, after=after, has_fallback=True)))
    tiles = page.locator(".tiles > div")
    expect(tiles.filter(has_text="With a run-time test").locator(".figure")).to_have_text("1")
    expect(tiles.filter(has_text="Whole size").locator(".figure")).to_have_text("+70.0%")
    expect(page.locator("#put-back")).to_contain_text("would put back 1 kernel,")
    headers, cells = (page.locator(f"#table {part}").all_inner_texts() for part in ("th", "td"))
    row = dict(zip(headers, cells, strict=True))
    assert (row["Instructions"], row["Whole"], row["Warps"]) == ("100 → 60", "100 → 170", "64 → 48")


def test_empty_report(visit):
    page = visit(report(inputs=()))
    expect(page.locator("#summary")).to_contain_text("No kernel was measured.")
    expect(page.locator("#run dd")).to_have_text(["none", "none", "ptxas 13.0"])
    expect(page.locator("table, canvas, #left-out")).to_have_count(0)


def test_sorting(visit):
    page = visit(report(*FOUR))
    assert names(page) == ["halves", "gains", "Stays", "grows"]
    assert sort_by(page, "Change") == "descending"
    assert names(page) == ["grows", "Stays", "gains", "halves"]
    assert sort_by(page, "Kernel") == "ascending"
    assert names(page) == ["gains", "grows", "halves", "Stays"]
    sort_by(page, "Instructions")
    assert names(page) == ["gains", "halves", "Stays", "grows"]
    page.select_option("#measure", "after")
    assert names(page) == ["halves", "Stays", "grows", "gains"]


def test_each_column_sorts_by_its_own_figure(visit):
    counts = Counts(**dict.fromkeys(COUNT_COLUMNS.values(), 10))
    plain = kernel("plain", 0, 0, before=counts, after=counts, arch="sm_100", module="m10.ptx")
    least = {label: {"after": replace(counts, **{key: 9})} for label, key in COUNT_COLUMNS.items()}
    least |= {"Target": {"arch": "sm_90"}, "Module": {"module": "m9.ptx"}}
    page = visit(report(plain, *(replace(plain, demangled=key, **least[key]) for key in least)))
    expect(page.locator("th")).to_have_text(["Kernel", "Change", *least])
    for column, label in enumerate(least, 2):
        assert sort_by(page, label) == "ascending"
        cells = page.locator("tbody tr:first-child td").all_text_contents()
        assert cells[0] == label
        assert cells[column] in ("10 → 9", "sm_90", "m9.ptx")


def test_filters(visit):
    page = visit(report(*FOUR))
    for text, found in {"sTAY": ["Stays"], "secret": ["halves"], "s( gr": ["grows"]}.items():
        page.fill("#filter", text)
        assert names(page) == found
    page.fill("#filter", ".*")
    assert names(page) == []
    expect(page.locator("#status")).to_have_text("No kernel matches")
    page.fill("#filter", "")
    page.get_by_label("Changed only").check()
    assert names(page) == ["halves", "gains", "grows"]
    expect(page.locator("#status")).to_have_text("3 of 4 shown")


def test_causes(visit):
    page = visit(report(*FOUR))
    expect(page.locator("#causes")).to_contain_text("Flags are promises that you make")
    expect(page.locator(".causes li")).to_have_text(
        [
            f"2 kernels {ALIAS.cause} {ALIAS.advice} --restrict lifts it in 1 kernel.",
            f"1 kernel {ESCAPE.cause} {ESCAPE.advice}",
        ]
    )
    page.fill("#filter", "halves")
    page.get_by_role("button", name="2 kernels").click()
    assert names(page) == ["Stays", "grows"]
    page.select_option("#cause", label=ESCAPE.cause)
    assert names(page) == ["grows"]


def test_plot(visit):
    page = visit(report(*FOUR, kernel("twin", 60, 30)))
    halves, grows, empty = (
        place_in_plot(page, *counts, low=20, high=5000)
        for counts in ((60, 30), (900, 990), (30, 700))
    )
    assert [colour_in_plot(page, at) for at in (halves, grows, empty)] == ["blue", "orange", "none"]
    assert colour_in_plot(page, place_in_plot(page, 320, 320, low=20, high=5000)) == "grey"
    page.hover("#plot", position=halves)
    expect(page.locator("#tooltip > *")).to_have_text(
        ["halves(int)", "60 → 30 instructions, \N{MINUS SIGN}50.0%", "and 1 more"]
    )
    page.click("#plot", position=empty)
    expect(page.locator("#tooltip")).to_be_hidden()
    expect(page.locator("dialog")).to_be_hidden()
    page.click("#plot", position=halves)
    expect(page.locator("#detail-title")).to_have_text("halves(int)")
    page.click("#detail-pager .next")
    expect(page.locator("#diff")).to_contain_text("// twin")
    page.click("#close")
    page.fill("#filter", "grows")
    zoomed = place_in_plot(page, 900, 990, low=500, high=1000)
    assert [colour_in_plot(page, at) for at in (halves, zoomed)] == ["none", "orange"]


def test_one_kernel_in_detail(visit):
    page = visit(report(FOUR[0], FOUR[2]))
    link = page.get_by_role("button", name="grows(int)")
    link.press("Enter")
    expect(page.locator("#diff .added")).to_have_text("+ ld.global.nc")
    expect(page.locator("#diff .removed")).to_have_text("- ld.global")
    assert page.text_content("#diff") == FOUR[0].diff
    expect(page.locator("dialog .facts dd")).to_have_text(
        ["grows(int)", "_Zgrows", "a.ptx", "sm_90"]
    )
    expect(page.locator("#counts dd")).to_have_text(
        ["+10.0%", "900 → 990", *["0"] * (len(vars(Counts())) - 1)]
    )
    expect(page.locator("#obstacles b")).to_have_text([ESCAPE.cause, ALIAS.cause])
    expect(page.locator("#obstacles code")).to_have_text(["--restrict"])
    page.click("#detail-pager .previous")
    expect(page.locator("#diff-note")).to_have_text("ptxopt left this kernel as it was.")
    expect(page.locator("#diff")).to_be_empty()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    expect(link).to_be_focused()


def test_odd_text_stays_text(visit):
    odd = "</script></title><!--<script><i id=odd>\"'`&lt;{{7*7}}{%${1}\\\u2028é\udcff"
    shown = odd[:-1] + "\N{REPLACEMENT CHARACTER}"
    one = Kernel(odd, odd, odd, odd, Counts(5), Counts(4), f"+{odd}", (Obstacle(odd, odd, odd),))
    page = visit(Report((odd,), (odd,), odd, (one,), ((odd, odd),)))
    page.hover("#plot", position=place_in_plot(page, 5, 4, low=2, high=10))
    page.fill("#filter", "</script>")
    open_first(page)
    places = {
        "title, #run dd": 4,
        "td.text, #tooltip code, #cause option[value='0']": 5,
        ".causes h3, .causes p, #left-out dl > *": 5,
        "dialog h2, dialog .facts dd, #obstacles li > *, #diff": 9,
    }
    for selector, count in places.items():
        texts = page.locator(selector).all_text_contents()
        assert [shown in text for text in texts] == [True] * count
    expect(page.locator("#odd")).to_have_count(0)


def test_policy_refuses_what_is_not_the_pages_own(tab, tmp_path):
    (tmp_path / "other.css").write_text("h1 { display: none }")
    added = '<link rel="stylesheet" href="other.css"><script>document.title = "ran"</script>'
    path = tmp_path / "edited.html"
    path.write_text(render(report(*FOUR)).replace("<main>", f"{added}<main>"), encoding="utf-8")
    tab.goto(path.as_uri())
    expect(tab.locator("tbody tr")).to_have_count(4)
    expect(tab.locator("h1")).to_be_visible()
    assert tab.title() == "ptxopt: libapp.so"


def test_only_the_longest_diffs_are_cut(visit, monkeypatch):
    monkeypatch.setattr(page_data, "DIFF_BUDGET", 1005)
    long, short = (kernel("k", 9, 8, diff="+ 10 long\n" * lines) for lines in (500, 30))
    page = visit(report(long, short))
    open_first(page)
    assert page.text_content("#diff") == "+ 10 long\n" * 70
    expect(page.locator("#diff-note")).to_contain_text("Only 70 of 500 lines are here")
    page.click("#detail-pager .next")
    expect(page.locator("#diff-note")).to_be_empty()
    assert page.text_content("#diff") == short.diff


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_narrow_window_in_either_scheme(visit, scheme, is_dark):
    word = "w" * 400
    wide = kernel(word, 9, 8, module=word, obstacles=(Obstacle(word, word, word),))
    page = visit(report(wide, inputs=(word,), left_out=((word, word),)), width=360, scheme=scheme)
    overflow = "element => element.scrollWidth - element.clientWidth"
    assert page.locator("html").evaluate(overflow) == 0
    open_first(page)
    assert page.locator("#detail-body").evaluate(overflow) == 0
    red = "(body, name) => Number(getComputedStyle(body)[name].match(/\\d+/)[0])"
    ink, paper = (page.locator("body").evaluate(red, name) for name in ("color", "backgroundColor"))
    assert (ink - paper if is_dark else paper - ink) > 180


def test_five_thousand_kernels(visit, tmp_path):
    arguments = ", ".join(f"library::detail::Argument{number}" for number in range(52))
    lines = [f"{'+- '[line % 3]}\tld.global.f32 %f{line}, [%rd{line}];\n" for line in range(4500)]
    kernels = [
        kernel(
            f"k{number}_<{arguments}>",
            10_000 + number,
            5000 + number,
            diff=f" // {number}\n" + "".join(lines[: 4500 if number % 100 == 99 else 20]),
            obstacles=(ALIAS,),
        )
        for number in range(5000)
    ]
    assert len(kernels[0].demangled) > 1500
    page = visit(report(*kernels))
    text = sum(len(each.name + each.demangled + each.diff) for each in kernels)
    assert (tmp_path / "report.html").stat().st_size < text / 10
    expect(page.locator("#status")).to_have_text("5,000 of 5,000 shown")
    assert nodes(page) < 1500
    page.fill("#table-pager input", "999")
    page.keyboard.press("Enter")
    assert [name.partition("_")[0] for name in names(page)] == [f"k{n}" for n in range(4975, 5000)]
    sort_by(page, "Change")
    page.fill("#filter", "argument51 99_<")
    expect(page.locator("#status")).to_have_text("50 of 5,000 shown")
    open_first(page)
    assert page.text_content("#demangled") == kernels[4999].demangled
    parts = []
    for _ in range(5):
        assert nodes(page) < 2500
        parts.append(page.text_content("#diff"))
        page.locator("#diff span").last.scroll_into_view_if_needed()
        page.press("#diff-pager .next", "Enter")
        expect(page.locator("#diff span").first).to_be_in_viewport()
    assert "".join(parts) == kernels[4999].diff
