"""Writes the report's files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Final

from slotscout.domain.evaluation_report import EvaluationReport
from slotscout.errors import UnavailableError
from slotscout.reports.html_report import format_html_report
from slotscout.reports.json_report import format_json_report

HTML_FILE: Final = "report.html"
JSON_FILE: Final = "report.json"


def prepare_report_directory(directory: Path) -> None:
    """Create `directory` and check that it is writable, so that a long evaluation does not fail at its end."""
    with _convert_write_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=directory).close()


def write_report_files(report: EvaluationReport, directory: Path, source_names: Sequence[str]) -> Path:
    """Write both files, and return the path of the HTML page. `source_names` are the evaluated files."""
    with _convert_write_errors(directory):
        (directory / JSON_FILE).write_text(format_json_report(report, indent=True) + "\n", encoding="utf-8")
        (directory / HTML_FILE).write_text(format_html_report(report, source_names), encoding="utf-8")
    return directory / HTML_FILE


@contextmanager
def _convert_write_errors(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"The report cannot be written to {directory}: {error.strerror}."
        raise UnavailableError("report_failed", message) from None
