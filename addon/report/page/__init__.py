"""report.html."""

from ..findings import Findings
from ..markup import render_html
from ..verdict import summary


def render_page(findings: Findings) -> bytes:
    return render_html("report.html", styles=(), scripts=(), data=findings.document, summary=summary(findings.document))
