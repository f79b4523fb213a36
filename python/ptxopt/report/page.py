"""The report as one HTML file that needs nothing else."""

import base64
import hashlib
from importlib import resources

import jinja2

from ptxopt.report import page_data
from ptxopt.report.model import Report, causes, summarize

# Joined into one script, in this order.
SCRIPTS = ("common.js", "data.js", "pager.js", "table.js", "plot.js", "detail.js", "main.js")


def _asset(name: str) -> str:
    folder = resources.files("ptxopt.report") / "page_assets"
    return (folder / name).read_text(encoding="utf-8")


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _policy(style: str, script: str) -> str:
    """Allows the page's own style and script, no request, and no string parsed as markup."""
    return "; ".join(
        (
            "default-src 'none'",
            f"style-src {_hash_source(style)}",
            f"script-src {_hash_source(script)}",
            "base-uri 'none'",
            "form-action 'none'",
            "require-trusted-types-for 'script'",
        )
    )


def render(report: Report) -> str:
    """The page, to be written as UTF-8."""
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["grouped"] = "{:,}".format
    style = _asset("page.css")
    script = "\n".join(_asset(name) for name in SCRIPTS)
    ranked = causes(report.kernels)
    page = environment.from_string(_asset("page.html")).render(
        report=report,
        summary=summarize(report.kernels),
        causes=ranked,
        packed=page_data.pack(report.kernels, ranked),
        policy=_policy(style, script),
        style=style,
        script=script,
    )
    return page_data.encodable(page)
