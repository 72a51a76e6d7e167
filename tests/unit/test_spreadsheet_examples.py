"""Reading of examples from CSV, TSV and xlsx files."""

import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.data.loader import load_dataset
from tests.support.factories import parse_example

MARKUP = "🚆 to [New York](city), now"
EXAMPLES = [parse_example(MARKUP, "go"), parse_example("hello", "greet")]


def load_content(directory, content, file_name="examples.csv"):
    path = directory / file_name
    path.write_bytes(content.encode())
    return load_dataset([path])


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("a.csv", f'text,intent\n"{MARKUP}",go\nhello,greet\n'),
        ("no_suffix", f'text,intent\n"{MARKUP}",go\nhello,greet\n'),
        ("a.csv", f"\ufeffIntent;TEXT;note\r\ngo;{MARKUP};\r\n;;\r\ngreet;hello;checked\r\n"),
        ("a.csv", f"My bot\n\nUtterance;Intent name\n{MARKUP};go\nhello;greet\n"),
        ("a.tsv", f"sentence\tlabel\n{MARKUP}\tgo\nhello\tgreet\n"),
        ("a.tsv", f"text\tlabel\tlabel_text\n{MARKUP}\t0\tgo\nhello\t1\tgreet\n"),
    ],
)
def test_load_dataset_with_table_variant_reads_same_examples(tmp_path, file_name, content):
    dataset = load_content(tmp_path, content, file_name)
    assert (dataset.examples, dataset.diagnostics) == (EXAMPLES, [])


def test_load_dataset_with_workbook_in_directory_reads_every_sheet_of_examples(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    for markup, intent in [(MARKUP, "go"), ("hello", "greet")]:
        sheet = workbook.create_sheet(intent)
        sheet.append(["text", "intent"])
        sheet.append([markup, intent])
    workbook.save(tmp_path / "bot.xlsx")
    dataset = load_dataset([tmp_path])
    assert dataset.examples == EXAMPLES
    [warning] = dataset.get_messages("warning")
    assert "sheet 'Sheet', row 1: the sheet is skipped" in warning


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        ("hello,greet\nbye,leave\n", "line 1: expected a header row with the columns `text` and `intent`"),
        ("text,intent\nhi,greet\nhello,\n", "line 3: the intent is empty"),
        ("text,intent\n,greet\n", "line 2: the text is empty"),
        ("text,intent\nyes, please,affirm\n", "line 2: the row has 3 cells"),
        ("example,phrase,intent\na,b,c\n", "any of the columns 'example', 'phrase'"),
        ("", "the file is empty"),
    ],
)
def test_load_dataset_with_invalid_table_names_cause(tmp_path, content, expected_error):
    [error] = load_content(tmp_path, content).get_messages("error")
    assert expected_error in error


def test_load_dataset_with_malformed_table_in_directory_reports_error(tmp_path):
    (tmp_path / "a.csv").write_bytes("text,intent\ncafé,order\n".encode("latin-1"))
    [error] = load_dataset([tmp_path]).get_messages("error")
    assert "line 2: the text is not valid UTF-8" in error


def test_load_dataset_with_slot_column_warns_that_it_is_ignored(tmp_path):
    [warning] = load_content(tmp_path, "text,intent,Entities\nto Oslo,go,Oslo\n").get_messages("warning")
    assert "'Entities' is ignored" in warning


def test_load_dataset_with_conll_named_tsv_reads_it_as_conll(tmp_path):
    dataset = load_content(tmp_path, "to\tO\nOslo\tB-city\n", "a.tsv")
    assert dataset.examples == [parse_example("to [Oslo](city)")]


@given(st.text("ab ,;|\t\n\"'é🚆", max_size=8), st.sampled_from(",;\t"))
def test_load_dataset_with_any_quoted_text_keeps_offsets(tmp_path_factory, infix, delimiter):
    markup = f"x{infix} [Oslo](city)"
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([["text", "intent"], [markup, "go"]])
    assert load_dataset([path]).examples == [parse_example(markup, "go")]
