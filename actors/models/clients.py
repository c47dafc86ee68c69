"""HTTP through the providers' SDKs, on their aiohttp transport.

Requests go straight to an SDK's HTTP client. Its own way of making one costs as much CPU again, retries past the limits
and the budget, and adds keys and headers that it finds in the environment. So a request carries the entrant's own key
and headers, to the entrant's own address, and follows no redirect.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from importlib import import_module
from typing import Any

from duskfall.actors.models.dialect import Dialect
from duskfall.actors.models.faults import ProviderError, classify
from duskfall.actors.models.output_cap import HIGHEST_OUTPUT_CAP
from duskfall.errors import InputError

_SENT = {"accept", "accept-encoding", "anthropic-version", "content-type", "host", "user-agent"}
LARGEST_REPLY = 16 * 2**20
_EVENT_BYTES = 512
"""A stream wraps each token in an event of up to about this size, so a long honest stream can pass 16 MB."""


def sdk_for(dialect: Dialect) -> Any:
    """Imported on first use: it takes a second, which bots need not pay."""
    try:
        return import_module(dialect.sdk)
    except ImportError:
        entrant = dialect.entrant
        raise InputError(
            f"Entrant '{entrant.name}': `api: {entrant.api}` needs the {dialect.sdk} package. "
            f"Run `pip install '{dialect.sdk}[aiohttp]'`."
        ) from None


class Client:
    """Whatever goes wrong in an exchange is raised as a ProviderError."""

    def __init__(self, dialect: Dialect, headers: Mapping[str, str]) -> None:
        self._dialect = dialect
        self._sdk = sdk = sdk_for(dialect)
        self._http = sdk.DefaultAioHttpClient(
            # Concurrency is the ledger's to limit. A wait for a connection here would count against the timeout.
            limits=type(sdk.DEFAULT_CONNECTION_LIMITS)(max_connections=0, keepalive_expiry=4),
            timeout=sdk.Timeout(None, connect=20),
            follow_redirects=False,
        )
        # Given any key at all, an SDK does not go looking for credentials.
        self._api = sdk.AsyncClient(base_url=dialect.base_url, api_key="unused", http_client=self._http)
        usual = {name: value for name, value in self._api.default_headers.items() if name.lower() in _SENT}
        self._blank = self._http.build_request("POST", dialect.base_url + dialect.path, headers=usual)
        self._headers = {name: value for name, value in self._blank.headers.items() if name in _SENT} | dict(headers)

    async def call(self, content: bytes, timeout: float) -> Any:
        """The model's reply. The request is built from a blank one, which costs less CPU than building it afresh."""
        blank = self._blank
        async with self._within(timeout):
            request = type(blank)(
                "POST", blank.url, headers=self._headers, content=content, extensions=blank.extensions
            )
            response = self._limited(await self._http.send(request, stream=True))
            # A server may answer a request for a stream with plain JSON: an error, or the whole reply.
            is_json = "application/json" in response.headers.get("content-type", "")
            if not (self._dialect.entrant.stream and response.is_success) or is_json:
                return json.loads(await _content(response))
            async with aclosing(response):
                events = self._sdk.AsyncStream(cast_to=object, response=response, client=self._api)
                return self._dialect.assemble([event async for event in events])

    async def page(self, method: str, url: str, timeout: float, any_size: bool, **body: Any) -> str:
        left_out = ("host", "content-type") if "files" in body else ("host",)
        headers = {name: value for name, value in self._headers.items() if name not in left_out}
        async with self._within(timeout):
            response = await self._http.send(
                self._http.build_request(method, url, headers=headers, **body), stream=True
            )
            return (await _content(response if any_size else self._limited(response))).decode()

    async def close(self) -> None:
        await self._http.aclose()

    @asynccontextmanager
    async def _within(self, timeout: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(timeout):
                yield
        except ProviderError:
            raise
        except TimeoutError:
            detail = f"No reply within timeout_s ({timeout:g} s)."
            raise ProviderError("transient", detail, maybe_billed=True, timed_out=True) from None
        except Exception as error:
            if isinstance(error, self._sdk.APIError) and error.body:  # an event in a stream
                raise classify(200, {"error": error.body}, {}) from None
            raise _broken(error) from None

    def _limited(self, response: Any) -> Any:
        """Has a response stop as soon as it is too large to be a reply. It counts bytes after decompression."""
        streamed = "text/event-stream" in response.headers.get("content-type", "")
        output_cap = self._dialect.entrant.max_output_tokens or HIGHEST_OUTPUT_CAP
        limit, unlimited = max(LARGEST_REPLY, output_cap * _EVENT_BYTES if streamed else 0), response.aiter_bytes

        async def limited(chunk_size: int | None = None) -> AsyncIterator[bytes]:
            size = 0
            async with aclosing(unlimited(chunk_size)) as chunks:
                async for chunk in chunks:
                    if (size := size + len(chunk)) > limit:
                        await response.aclose()
                        raise too_large()
                    yield chunk

        response.aiter_bytes = limited
        return response


def too_large() -> ProviderError:
    return ProviderError("transient", "The reply was over 16 MB.", maybe_billed=True)


async def _content(response: Any) -> bytes:
    """Reads a response and closes it. Raises ProviderError if it is an error."""
    async with aclosing(response):
        content: bytes = await response.aread()
    if response.is_success:
        return content
    try:
        body = response.json()
    except (ValueError, RecursionError):
        body = response.text
    raise classify(response.status_code, body, response.headers)


def _broken(error: BaseException) -> ProviderError:
    """A failure below the API. Only a connection that never opened is sure to have cost nothing."""
    from aiohttp import ClientConnectorError, ConnectionTimeoutError

    while not isinstance(error, ClientConnectorError | ConnectionTimeoutError):
        if isinstance(error, ProviderError):
            return error  # the size limit, which an SDK takes for a broken connection
        if error.__cause__ is None:
            what = "was not JSON" if isinstance(error, ValueError) else "broke off"
            return ProviderError("transient", f"The reply {what} ({type(error).__name__}: {error}).", maybe_billed=True)
        error = error.__cause__
    return ProviderError("unreachable", str(error))
