"""A model that stays on its server only while Python has a use for it."""

import os
import weakref
from contextlib import closing, suppress

from .address import Address
from .errors import HyperplainError
from .transport import Transport, path_of


class TemporaryModel:
    """The model is deleted when this object is collected, or when the process exits, unless it was kept."""

    def __init__(self, address: Address, id: str) -> None:
        self.url = address.url
        self.id = id
        self._deletion = weakref.finalize(self, _delete, address, id, os.getpid())

    def keep(self) -> None:
        self._deletion.detach()


def _delete(address: Address, id: str, owner: int) -> None:
    if os.getpid() != owner:
        return
    # A collection can interrupt any request, so this shares no connection. A model behind an alias is refused.
    transport = Transport(address, patience_s=0, timeout_s=10)
    with closing(transport.http), suppress(HyperplainError):
        transport.send("DELETE", path_of("models", id))
