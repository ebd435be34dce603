"""Stored replies. Consecutive ones differ little, so each is compressed against the two before."""

import sqlite3
from base64 import b64decode, b64encode
from pathlib import Path

import zstandard

from silq_game.answer import Answer
from silq_game.errors import JournalError
from silq_game.journal.chain import unseal
from silq_game.rules.records import RECORD, Replied, Requested
from silq_game.rules.requests import Request

# Finding a receipt reads its chain from the start, so a chain is kept to this much of the journal.
_CHAIN_BYTES = 48 * 1024
_MAX_REPLY_BYTES = 1 << 24
# Each reply needs a compressor of its own, and a standard level spends most of its time clearing tables.
_QUICK = zstandard.ZstdCompressionParameters.from_level(1, window_log=16, hash_log=10, min_match=7)


class Receipts:
    """Follows a journal's requests and replies in order, as they are replayed or written."""

    def __init__(self, journal: Path) -> None:
        self._journal = journal
        # A million receipts take a quarter of the memory here that they would in a dict.
        self._index = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._index.execute("CREATE TABLE receipt (id BLOB PRIMARY KEY, chain INTEGER) WITHOUT ROWID")
        self._index.execute("BEGIN")  # never committed: a commit would cost more than each insert
        self._request_id, self._request_offset = "", 0
        self._chain_offset = 0
        self._previous: list[bytes] = []

    def note_request(self, request: Request, offset: int) -> None:
        self._request_id, self._request_offset = request.request_id, offset

    def pack(self, answer: Answer, at: float, offset: int) -> Replied:
        """The record that stores the answer to the last request, to be written at `offset`."""
        chained = bool(self._previous) and offset - self._chain_offset < _CHAIN_BYTES
        compressor = zstandard.ZstdCompressor(
            compression_params=_QUICK, dict_data=_dictionary(self._previous, chained)
        )
        body = b64encode(compressor.compress(answer.body)).decode()
        self._remember(answer.body, chained)
        return Replied(at=at, status=answer.status, chained=chained, body=body)

    def unpack(self, record: Replied) -> bytes:
        """The body of the stored answer to the last request."""
        body = _expand(record, self._previous)
        self._remember(body, record.chained)
        return body

    def find(self, request_id: str) -> tuple[Request, Answer] | None:
        row = self._index.execute("SELECT chain FROM receipt WHERE id = ?", [_key(request_id)]).fetchone()
        if not row:
            return None
        request = None
        previous: list[bytes] = []
        with self._journal.open("rb") as stream:
            stream.seek(row[0])
            for line in stream:
                record = RECORD.validate_json(unseal(line))
                if isinstance(record, Requested):
                    request = record.body
                elif isinstance(record, Replied):
                    body = _expand(record, previous)
                    previous = [*previous[-1:], body]
                    if request and request.request_id == request_id:
                        return request, Answer(record.status, body)
        raise JournalError(f"the receipt for {request_id} has gone from the journal")

    def close(self) -> None:
        self._index.close()

    def _remember(self, body: bytes, chained: bool) -> None:
        self._previous = [*self._previous[-1:], body] if chained else [body]
        if not chained:
            self._chain_offset = self._request_offset
        try:
            self._index.execute(
                "INSERT INTO receipt VALUES (?, ?)", [_key(self._request_id), self._chain_offset]
            )
        except sqlite3.IntegrityError:
            raise JournalError(f"request {self._request_id} was answered twice") from None


def _key(request_id: str) -> bytes:
    return bytes.fromhex(request_id.replace("-", ""))


def _dictionary(previous: list[bytes], chained: bool) -> zstandard.ZstdCompressionDict | None:
    """Uses the last two replies, because leaving a menu brings back the screen before it."""
    return (
        zstandard.ZstdCompressionDict(b"".join(previous), zstandard.DICT_TYPE_RAWCONTENT) if chained else None
    )


def _expand(record: Replied, previous: list[bytes]) -> bytes:
    try:
        packed = b64decode(record.body, validate=True)
        # The decompressor trusts the size that a frame declares.
        if not 0 <= zstandard.frame_content_size(packed) <= _MAX_REPLY_BYTES:
            raise ValueError("its size is out of range")
        return zstandard.ZstdDecompressor(dict_data=_dictionary(previous, record.chained)).decompress(packed)
    except (ValueError, zstandard.ZstdError) as error:
        raise JournalError(f"a stored reply cannot be read: {error}") from None
