"""The `parse` command, which runs the active model."""

import os
import sys
from collections.abc import Iterator
from io import BufferedIOBase
from typing import TYPE_CHECKING, cast

import click

from slotscout.cli.options import open_checked_project

if TYPE_CHECKING:
    from slotscout.data.lines import Line


@click.command("parse")
@click.argument("text", required=False)
def parse_text(text: str | None) -> None:
    """Parse TEXT, or each line of standard input.

    Prints one JSON parse per line. Nothing is stored as traffic.
    """
    import orjson

    from slotscout.domain.validation import check_text_length

    project = open_checked_project()
    parser = project.load_active_parser()
    for lines in _iter_input_batches(text):
        for line in lines:
            check_text_length(line.text, project.settings.max_text_characters, location=str(line))
        parses = parser.parse_texts([line.text for line in lines])
        click.echo(b"\n".join(orjson.dumps(parse) for parse in parses))


def _iter_input_batches(text: str | None) -> Iterator[list["Line"]]:
    """Yield `text` as the only line or, if it is None, the lines of standard input as they arrive."""
    from slotscout.data.lines import decode_line, iter_line_batches

    if text is None:
        yield from iter_line_batches(cast(BufferedIOBase, sys.stdin.buffer), "standard input")
    else:
        # The operating system passes an argument as bytes, so its encoding is validated like that of any line.
        yield [decode_line(os.fsencode(text), "TEXT", line_number=1)]
