"""The exports of Label Studio: JSON, which has whole tasks, and JSON-MIN and CSV, which have flat records.

Only annotations are read. Predictions are a model's labels.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import orjson
from pydantic import AliasChoices, Field

from slotscout.data.dataset import Annotation, Dataset, Location, create_data_error, format_names
from slotscout.data.formats.categories import select_intent
from slotscout.data.lines import DocumentLines, SourceLocation
from slotscout.data.offsets import convert_quoted_offsets
from slotscout.data.records import ExportRecord, validate_record
from slotscout.data.tables import Table

# A text file that is imported without a key gets the second name.
_TEXT_KEYS = ("text", "$undefined$", "utterance", "sentence")
_FLAT_METADATA_KEYS = {
    "id",
    "annotator",
    "annotation_id",
    "created_at",
    "updated_at",
    "lead_time",
    "agreement",
}
# A flat record does not tell a choice from imported data, so only these keys are read as choices.
_FLAT_CHOICE_KEY_PATTERN = re.compile(
    r".*intent.*|(?:label|choice|sentiment|topic|class)s?|category", re.IGNORECASE
)


class _Value(ExportRecord):
    start: int | None = None
    end: int | None = None
    text: Any = None
    labels: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    taxonomy: tuple[tuple[str, ...], ...] = ()
    """The path to every selected class."""


class _Result(ExportRecord):
    control_name: str = Field("", validation_alias="from_name")
    object_name: str = Field("", validation_alias="to_name")
    value: _Value = _Value()


class _TaskAnnotation(ExportRecord):
    results: tuple[_Result, ...] = Field((), validation_alias="result")
    is_cancelled: bool = Field(False, validation_alias=AliasChoices("was_cancelled", "skipped"))
    is_ground_truth: bool = Field(False, validation_alias="ground_truth")
    updated_at: str = ""


class _Task(ExportRecord):
    data: dict[str, Any]
    annotations: tuple[_TaskAnnotation, ...] = Field(
        (), validation_alias=AliasChoices("annotations", "completions")
    )


def is_export(document: object) -> bool:
    """Return whether `document` is a task, or a list with a task or a flat record."""
    records = document if isinstance(document, list) else [document]
    return any(
        isinstance(record, dict) and (_is_task(record) or is_flat_record(record)) for record in records
    )


def is_flat_record(keys: Collection[str]) -> bool:
    return "annotation_id" in keys and "annotator" in keys and "lead_time" in keys


def _is_task(record: Mapping[str, Any]) -> bool:
    has_results = any(
        isinstance(record.get(key), list) for key in ("annotations", "completions", "predictions")
    )
    return has_results and isinstance(record.get("data"), dict)


def read_export(document: Any, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the annotated tasks of `document`, which was parsed from `lines`, to `dataset`."""
    records = document if isinstance(document, list) else [document]
    located_records: list[tuple[Location, Any]] = [
        (SourceLocation(lines, _get_search_text(record)), record) for record in records
    ]
    if any(isinstance(record, dict) and is_flat_record(record) for record in records):
        located_records = _merge_flat_records(located_records, dataset)
    _add_tasks(located_records, lines[0].source, dataset)


def read_table(table: Table, dataset: Dataset) -> None:
    """Add the annotated tasks of a CSV or TSV export to `dataset`."""
    records = [
        (
            row.location,
            {
                name: _parse_cell(cell)
                for name, cell in zip(table.header.cells, row.cells, strict=True)
                if cell
            },
        )
        for row in table.rows
    ]
    _add_tasks(_merge_flat_records(records, dataset), table.header.location, dataset)


def _parse_cell(cell: str) -> object:
    if cell.startswith(('[{"', '{"')):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(cell)
    return cell


def _get_search_text(record: object) -> object:
    """Return the string by which `record` is most likely to be found in its file."""
    if not isinstance(record, dict):
        return record
    data = record["data"] if isinstance(record.get("data"), dict) else record
    texts = [
        value for key, value in data.items() if isinstance(value, str) and key not in _FLAT_METADATA_KEYS
    ]
    return next((data[key] for key in _TEXT_KEYS if key in data), None) or max(texts, key=len, default=record)


def _merge_flat_records(
    records: Iterable[tuple[Location, Any]], dataset: Dataset
) -> list[tuple[Location, Any]]:
    """Convert flat records, each of which is one annotation, to tasks."""
    tasks: dict[object, tuple[Location, Any]] = {}
    for index, (location, record) in enumerate(records):
        if not isinstance(record, dict):
            tasks[index] = (location, record)
            continue
        fields = {key: value for key, value in record.items() if key not in _FLAT_METADATA_KEYS}
        results = [
            {"from_name": key, "value": value}
            for key in fields
            for value in _convert_flat_field(key, fields[key])
        ]
        result_keys = {result["from_name"] for result in results}
        data = {key: value for key, value in fields.items() if key not in result_keys}
        if not data.keys().isdisjoint(_TEXT_KEYS):
            for key in [key for key in data if key not in _TEXT_KEYS and data[key]]:
                dataset.report_ignored_key(location, key)
        # An imported `id` column need not be unique, so the data identifies the task too.
        _, task = tasks.setdefault(
            repr((record.get("id"), data)), (location, {"data": data, "annotations": []})
        )
        if record.get("annotation_id"):
            task["annotations"].append({"result": results, "updated_at": record.get("updated_at")})
    return list(tasks.values())


def _convert_flat_field(key: str, value: object) -> list[Any]:
    """Return the result values that a field of a flat record holds, or none if it is imported data."""
    match value:
        case [{"start": _} | {"taxonomy": _} | {"choices": _}, *_]:
            return list(value)
        case {"choices": _}:
            return [value]
        case str() if value and _FLAT_CHOICE_KEY_PATTERN.fullmatch(key):
            return [{"choices": [value]}]
    return []


def _add_tasks(raw_tasks: Iterable[tuple[Location, object]], source: Location, dataset: Dataset) -> None:
    unannotated_count = 0
    for location, raw_task in raw_tasks:
        with dataset.collect_errors():
            task = validate_record(_Task, raw_task, location)
            if annotations := [annotation for annotation in task.annotations if not annotation.is_cancelled]:
                _add_task(task.data, _select_annotation(annotations, location, dataset), location, dataset)
            else:
                unannotated_count += 1
    if unannotated_count:
        dataset.add_warning(
            source, f"tasks without a submitted annotation are skipped: {unannotated_count:,}"
        )


def _select_annotation(
    annotations: Sequence[_TaskAnnotation], location: Location, dataset: Dataset
) -> _TaskAnnotation:
    """Return the ground truth, or else the newest annotation."""
    selected = max(reversed(annotations), key=lambda item: (item.is_ground_truth, item.updated_at))
    distinct_labels = {frozenset(repr(result.value) for result in item.results) for item in annotations}
    if len(distinct_labels) > 1 and not selected.is_ground_truth:
        dataset.add_warning(location, "the task's annotations differ, so the newest is used")
    return selected


def _add_task(
    data: Mapping[str, Any], annotation: _TaskAnnotation, location: Location, dataset: Dataset
) -> None:
    spans: list[Annotation] = []
    quoted_texts: list[str | None] = []
    classes_by_control: dict[str, list[str]] = {}
    for result in annotation.results:
        value = result.value
        classes = [*value.choices, *map("/".join, value.taxonomy)]
        if value.labels:
            if value.start is None or value.end is None:
                raise create_data_error(location, f"the label {value.labels[0]!r} has no `start` and `end`")
            spans += [Annotation(value.start, value.end, label) for label in value.labels]
            quoted_texts += [value.text if isinstance(value.text, str) else None] * len(value.labels)
        elif classes and value.start is None:
            classes_by_control.setdefault(result.control_name, []).extend(classes)
        else:
            dataset.report_ignored_key(location, result.control_name or "relation")

    text = _find_text(data, annotation.results, quoted_texts, location)
    intent = select_intent(dataset, location, _select_classes(classes_by_control, location, dataset))
    dataset.add_example(location, text, intent, convert_quoted_offsets(location, text, spans, quoted_texts))


def _find_text(
    data: Mapping[str, Any],
    results: Sequence[_Result],
    quoted_texts: Sequence[str | None],
    location: Location,
) -> str:
    """Return the annotated field of `data`. The export omits the labeling interface, which names it."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    for key in (*(result.object_name for result in results), *_TEXT_KEYS):
        if key in texts:
            return texts[key]
    candidates = {
        text for text in texts.values() if all(quoted in text for quoted in filter(None, quoted_texts))
    }
    if len(candidates) != 1:
        message = (
            f"the text is not identified among the fields {format_names(data)}; rename its field to `text`"
        )
        raise create_data_error(location, message)
    return candidates.pop()


def _select_classes(
    classes_by_control: Mapping[str, list[str]], location: Location, dataset: Dataset
) -> list[str]:
    """Return the classes of the control that holds the intent."""
    names = [name for name in classes_by_control if "intent" in name.lower()] or list(classes_by_control)
    if len(names) > 1:
        message = (
            f"the intent may be any of the choices {format_names(names)}; name only one of them `intent`"
        )
        raise create_data_error(location, message)
    for name in classes_by_control.keys() - names:
        dataset.report_ignored_key(location, name)
    return classes_by_control[names[0]] if names else []
