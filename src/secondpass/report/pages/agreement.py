"""What `agree` shows, and the heart of a study's report."""

from secondpass.analysis.results import Agreement
from secondpass.report.blocks import Section, Text
from secondpass.report.page import Page
from secondpass.result import layout


@layout.register
def agreement_page(result: Agreement) -> Page:
    return Page(result.name, Text(""), [Section("Limits", [])])
