"""Substring search that ignores letter case in every script, on both databases."""

import re

from sqlalchemy import ColumnElement, Connection, Text, or_, type_coerce


def match_substring(connection: Connection, column: ColumnElement[str], query: str) -> ColumnElement[bool]:
    """Return the condition that `column` contains `query`, in any letter case."""
    column = type_coerce(column, Text)  # the column's own type may truncate the pattern
    is_sqlite = connection.dialect.name == "sqlite"
    # SQLite ignores the case of ASCII letters only, and so does PostgreSQL in the C locale.
    if query.isascii():
        # SQLite's LIKE ignores case already, and `icontains` would add a slow `lower`.
        return (column.contains if is_sqlite else column.icontains)(query, autoescape=True)
    variant_groups = [_get_case_variants(character) for character in query]
    if is_sqlite:
        # GLOB is built in, whereas REGEXP calls into Python for every row.
        # It is several times faster if its pattern starts with a plain character than with a class.
        tail = "".join(map(_format_glob_class, variant_groups[1:]))
        patterns = (f"*{_format_glob_class(character)}{tail}*" for character in variant_groups[0])
        return or_(*map(column.bool_op("GLOB"), patterns))
    return column.regexp_match(
        "".join(f"(?:{'|'.join(map(re.escape, variants))})" for variants in variant_groups)
    )


def _format_glob_class(characters: str) -> str:
    return characters if len(characters) == 1 and characters not in "*?[" else f"[{characters}]"


def _get_case_variants(character: str) -> str:
    variants = {character, character.lower(), character.upper()}
    return "".join(sorted(variant for variant in variants if len(variant) == 1))
