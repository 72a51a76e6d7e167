"""Conversion of HTTP responses to typed results and to the errors that the service raised."""

from functools import cache
from typing import Any, TypeVar, cast

import httpx
from pydantic import TypeAdapter, ValidationError

from slotscout import errors
from slotscout.api.schemas.base import ErrorResponse

T = TypeVar("T")

_ERROR_CLASS_BY_STATUS = {
    error_class.status: error_class
    for error_class in (
        errors.UnauthorizedError,
        errors.ForbiddenError,
        errors.NotFoundError,
        errors.ConflictError,
        errors.TooLargeError,
        errors.InvalidInputError,
        errors.OverloadedError,
        errors.UnavailableError,
    )
}
_UNEXPECTED_RESPONSE_CODE = "unexpected_response"


def decode_response(response: httpx.Response, result_type: type[T]) -> T:
    """Return the body as `result_type`, without the fields that only a newer service has.

    Raises the `SlotscoutError` subclass that has the response's status, unless that is 2xx.
    """
    if not response.is_success:
        raise _create_error(response)
    try:
        return cast(T, _get_adapter(cast(type, result_type)).validate_json(response.content))
    except ValidationError as error:
        details = errors.format_validation_errors(error.errors())
        message = f"The response of {response.url.path} is not that of a slotscout service: {details}"
        raise errors.SlotscoutError(_UNEXPECTED_RESPONSE_CODE, message) from None


@cache
def _get_adapter(result_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(result_type)


def _create_error(response: httpx.Response) -> errors.SlotscoutError:
    error_class = _ERROR_CLASS_BY_STATUS.get(response.status_code, errors.SlotscoutError)
    try:
        body = ErrorResponse.model_validate_json(response.content)
    except ValidationError:
        status = f"{response.status_code} {response.reason_phrase}"
        message = (
            f"{response.url.path} returned {status} without a slotscout error. Check the URL and any proxy."
        )
        return error_class(_UNEXPECTED_RESPONSE_CODE, message)
    return error_class(body.code, body.message)
