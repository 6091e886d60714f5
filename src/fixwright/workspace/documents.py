"""Versioned JSON documents, each the only file of a commit under `refs/fixwright/state/`."""

import json
import typing
from dataclasses import asdict, fields, is_dataclass
from typing import Any, TypeVar

from fixwright.values.change import FileChange
from fixwright.values.errors import Failure
from fixwright.values.secrets import Secrets
from fixwright.values.state import Spend, State
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store

FORMAT, FILE = 1, "state.json"
Document = TypeVar("Document", State, Spend)


class Documents:
    def __init__(self, store: Store, remote: Remote, secrets: Secrets) -> None:
        self._store, self._remote, self._secrets = store, remote, secrets

    def load(self, ref: str, kind: type[Document]) -> tuple[Document | None, str]:
        """The document, and the commit to hold the lease on."""
        commit = self._remote.tip(ref)
        return (decode(self._store.read(commit, FILE) or b"", kind, ref) if commit else None), commit

    def commit(self, document: State | Spend) -> str:
        text = self._secrets.redact(json.dumps({"format": FORMAT, **asdict(document)}, indent=1))
        return self._store.commit(self._store.tree_with(None, [FileChange(FILE, None, text.encode())]), [], "State")

    def save(self, ref: str, document: State | Spend, lease: str) -> bool:
        """False if another job has saved it since `lease`."""
        return self._remote.push({ref: (lease, self.commit(document))})


def decode(data: bytes, kind: type[Document], ref: str) -> Document:
    try:
        found = json.loads(data)
        if found["format"] > FORMAT:
            raise Failure(f"{ref} was written by a newer Fixwright. Upgrade this workflow to that release.")
        return typing.cast(Document, _build(kind, found))
    except (ValueError, LookupError, TypeError):
        raise Failure(f"{ref} is damaged. Delete it with `git push origin :{ref}`; the branch is kept.") from None


def _build(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{f.name: _build(f.type, value[f.name]) for f in fields(kind) if f.name in value})
    if isinstance(value, list):
        return tuple(_build(typing.get_args(kind)[0], item) for item in value)
    inner = [part for part in typing.get_args(kind) if is_dataclass(part)]
    return _build(inner[0], value) if inner and value is not None else value
