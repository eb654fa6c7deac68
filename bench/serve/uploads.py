"""Taking photos in: in memory only, and within limits on what is really sent, whatever the headers say."""

import asyncio
import sys
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from bench.serve.answers import Refusal, busy
from bench.serve.limits import Limits

_HOW = "Send the photo as multipart/form-data, as one file in the field `image`."
# Up to this size an upload is taken even when large ones fill the budget, so that they cannot keep phones out.
_SMALL_BYTES = 1_000_000


class _InMemoryParser(MultiPartParser):
    spool_max_size = sys.maxsize  # Starlette would move a file of over 1 MB to the disk


class Uploads:
    """An upload holds only the bytes that it has sent, and no place at the model, so a slow one delays nobody."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._held: dict[int, int] = {}  # bytes, by request

    @asynccontextmanager
    async def photo(self, request: Request) -> AsyncIterator[bytes]:
        self._check_size(int(request.headers.get("content-length", 0)))
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise Refusal("bad_form", _HOW)
        if len(self._held) >= self._limits.uploads:
            raise busy()
        self._held[id(request)] = 0
        try:
            yield await self._read(request)
        finally:
            del self._held[id(request)]

    async def _read(self, request: Request) -> bytes:
        try:
            async with asyncio.timeout(self._limits.upload_seconds):
                form = await _InMemoryParser(request.headers, self._chunks(request), max_files=1, max_fields=20).parse()
        except TimeoutError:
            raise Refusal("too_slow", "The upload stalled or took too long. Send a smaller photo.") from None
        except MultiPartException as error:
            raise Refusal("bad_form", f"{error.message} {_HOW}") from None
        except ClientDisconnect:
            raise Refusal("bad_form", "The upload was cut off.") from None
        try:
            if not isinstance(file := form.get("image"), UploadFile):
                raise Refusal("bad_form", f"The form has no file named `image`. {_HOW}")
            await file.seek(0)
            if not (photo := await file.read()):
                raise Refusal("empty_image", "The file is empty. Send a photo.")
            return photo
        finally:
            await form.close()

    async def _chunks(self, request: Request) -> AsyncGenerator[bytes]:
        stream, size = request.stream(), 0
        while chunk := await asyncio.wait_for(anext(stream), self._limits.pause_seconds):
            self._held[id(request)] = size = size + len(chunk)
            self._check_size(size)
            if size > _SMALL_BYTES and sum(self._held.values()) > self._limits.queue * self._limits.max_bytes:
                raise busy()
            yield chunk

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_bytes:
            raise Refusal("too_many_bytes", f"The upload is over the limit of {self._limits.max_mb:g} MB. Shrink it.")
