"""Parameter types that several routers share."""

from typing import Annotated

from fastapi import Depends, Path, Query
from pydantic import BeforeValidator

from slotscout.api.schemas.ids import RowId
from slotscout.domain.proposals import ExampleFilter
from slotscout.storage.database import MAX_ID

# A row id in the URL path. The bound rejects a value that would overflow the database's integer type.
PathId = Annotated[int, Path(ge=0, le=MAX_ID)]

# The upper bound of the ids on a page. Its default is `MAX_ID`, for which an empty value stands too.
BeforeId = Annotated[
    int,
    Query(ge=0, le=MAX_ID, description="The id of the last item of the previous page."),
    BeforeValidator(lambda value: MAX_ID if value == "" else value),
]

MAX_PAGE_SIZE = 200
PageSize = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE, description="The maximum number of items.")]
Offset = Annotated[int, Query(ge=0, le=2**31 - 1, description="The number of items to skip.")]

# An empty value of a filter is no filter. No stored text has a NUL, which PostgreSQL cannot compare.
_EMPTY_AS_NONE = BeforeValidator(lambda value: None if value == "" else value)
TextFilter = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]
FlagFilter = Annotated[bool | None, _EMPTY_AS_NONE]
IdFilter = Annotated[RowId | None, _EMPTY_AS_NONE]


def read_example_filter(
    example_ids: Annotated[list[RowId], Query(alias="id", default_factory=list, max_length=MAX_PAGE_SIZE)],
    query: TextFilter = "",
    before: BeforeId = MAX_ID,
    limit: PageSize = MAX_PAGE_SIZE,
) -> ExampleFilter:
    return ExampleFilter(before, limit, query, example_ids)


ExamplePage = Annotated[ExampleFilter, Depends(read_example_filter)]
