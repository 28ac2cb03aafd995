"""The server's refusals as exceptions, and its warnings as Python's."""

import warnings
from collections.abc import Iterable, Mapping


class HyperplainError(Exception):
    """A refusal, a failed job, or a server that does not answer, whose code is `unreachable`.

    `code` is stable, `detail` names the cause, and `status` is the reply's if there was one.
    """

    def __init__(self, code: str, detail: str, status: int | None = None) -> None:
        super().__init__(code, detail, status)
        self.code = code
        self.detail = detail
        self.status = status

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class InvalidRequestError(HyperplainError, ValueError):
    """The table or a setting is at fault."""


class NotFoundError(HyperplainError, LookupError):
    """There is no dataset, job, model or alias of that name."""


class HyperplainWarning(UserWarning):
    """Its text starts with the server's code."""


def error_for(code: str, detail: str, status: int) -> HyperplainError:
    kind = {404: NotFoundError, 422: InvalidRequestError}.get(status, HyperplainError)
    return kind(code, detail, status)


def pass_on(server_warnings: Iterable[Mapping[str, str]]) -> None:
    for warning in server_warnings:
        warnings.warn(f"{warning['code']}: {warning['message']}", HyperplainWarning, stacklevel=3)
