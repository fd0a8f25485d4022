"""SQL for many integers in one parameter, `:numbers`, which costs far less than a parameter each."""

from collections.abc import Iterable
from functools import cache

from sqlalchemy import Connection, TextClause, text

_SQLITE_ROWS = "SELECT value AS number FROM json_each('[' || :numbers || ']')"
_POSTGRESQL_ARRAY = "CAST(string_to_array(:numbers, ',') AS bigint[])"
_PHRASES = {
    "sqlite": {
        "numbers": _SQLITE_ROWS,
        "is_among_numbers": f"IN ({_SQLITE_ROWS})",
        "json_array": "json_group_array",
    },
    "postgresql": {
        "numbers": f"SELECT unnest({_POSTGRESQL_ARRAY}) AS number",
        "is_among_numbers": f"= ANY({_POSTGRESQL_ARRAY})",
        "json_array": "json_agg",
    },
}


def joined(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def statement(connection: Connection, template: str) -> TextClause:
    return _in_dialect(template, connection.dialect.name)


@cache
def _in_dialect(template: str, dialect: str) -> TextClause:
    return text(template.format(**_PHRASES[dialect]))
