"""The report as one HTML page, which loads nothing else."""

from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from slotscout.domain.evaluation_report import EvaluationReport
from slotscout.reports import summary
from slotscout.reports.plots import build_histogram_bars, build_matrix_plot
from slotscout.text.spans import Slot

# More intents than this do not fit the page's width. A second matrix then has all of them, and scrolls.
_MAX_MATRIX_INTENTS = 30
_MAX_FULL_MATRIX_INTENTS = 400
_MAX_LISTED_CONFUSIONS = 10


def format_html_report(report: EvaluationReport, source_names: Sequence[str]) -> str:
    """Return the page. `source_names` are the evaluated files."""
    environment = Environment(
        loader=PackageLoader("slotscout.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        intent=summary.format_intent,
        by_f1=summary.sort_by_f1,
        percent=lambda fraction: f"{fraction * 100:.1f}",
        number=lambda count: f"{count:,}",
    )
    environment.globals["iter_segments"] = _iter_segments
    analysis = report.analysis
    needs_full_matrix = _MAX_MATRIX_INTENTS < len(analysis.scores_by_intent) <= _MAX_FULL_MATRIX_INTENTS
    return environment.get_template("report.html").render(
        title=summary.format_title(report),
        source_names=source_names,
        metrics=summary.list_metrics(report),
        notes=list(summary.iter_notes(report)),
        evaluation=report.evaluation,
        analysis=analysis,
        confusions=analysis.confusions[:_MAX_LISTED_CONFUSIONS],
        matrix=build_matrix_plot(analysis, _MAX_MATRIX_INTENTS),
        full_matrix=build_matrix_plot(analysis, _MAX_FULL_MATRIX_INTENTS) if needs_full_matrix else None,
        histogram_bars=build_histogram_bars(analysis.confidence_histogram),
    )


def _iter_segments(text: str, slots: Sequence[Slot]) -> Iterator[tuple[str, Slot | None]]:
    """Split `text` into the values of `slots`, which are in text order, and the parts between them."""
    offset = 0
    for slot in slots:
        yield text[offset : slot.start], None
        yield slot.get_text(text), slot
        offset = slot.end
    yield text[offset:], None
