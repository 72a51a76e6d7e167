"""The type of a row id in a request. It is apart from `base`, which the client imports without the database."""

from typing import Annotated

from pydantic import Field

from slotscout.storage.database import MAX_ID

# The bound rejects a value that would overflow the database's integer type.
RowId = Annotated[int, Field(ge=0, le=MAX_ID)]
