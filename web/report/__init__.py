"""The report: one HTML file that needs no script, link or server, and prints to a PDF."""

from .document import check_report, write_report

__all__ = ["check_report", "write_report"]
