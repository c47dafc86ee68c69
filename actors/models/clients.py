"""HTTP through the providers' SDKs, on their aiohttp transport.

Requests go straight to an SDK's HTTP client. Its own way of making one costs as much CPU again, retries past the limits
and the budget, and adds keys and headers that it finds in the environment. So a request carries the entrant's own key
and headers, to the entrant's own address, and follows no redirect.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from importlib import import_module
from typing import Any

from duskfall.actors.models.dialect import Dialect
from duskfall.actors.models.faults import ProviderError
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
    def __init__(self, dialect: Dialect, headers: Mapping[str, str]) -> None:
        self.sdk = sdk = sdk_for(dialect)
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
        self._output_cap = dialect.entrant.max_output_tokens or HIGHEST_OUTPUT_CAP

    async def request(self, method: str, url: str, any_size: bool, **body: Any) -> Any:
        """The response, with its body still to be read. Close it afterwards."""
        left_out = ("host", "content-type") if "files" in body else ("host",)
        headers = {name: value for name, value in self._headers.items() if name not in left_out}
        response = await self._http.send(self._http.build_request(method, url, headers=headers, **body), stream=True)
        return response if any_size else limit_size(self._output_cap, response)

    async def post(self, content: bytes) -> Any:
        """`request`, for a call to the model, at less cost in CPU."""
        blank = self._blank
        request = type(blank)("POST", blank.url, headers=self._headers, content=content, extensions=blank.extensions)
        return limit_size(self._output_cap, await self._http.send(request, stream=True))

    async def events(self, response: Any) -> list[Any]:
        """A streamed response's events. The SDK raises if one of them is an error."""
        return [event async for event in self.sdk.AsyncStream(cast_to=object, response=response, client=self._api)]

    async def close(self) -> None:
        await self._http.aclose()


def too_large() -> ProviderError:
    return ProviderError("transient", "The reply was over 16 MB.", maybe_billed=True)


def limit_size(output_cap: int, response: Any) -> Any:
    """For a response that is still to be read. It counts bytes after decompression, in errors and streams too."""
    streamed = "text/event-stream" in response.headers.get("content-type", "")
    limit = max(LARGEST_REPLY, output_cap * _EVENT_BYTES if streamed else 0)
    unlimited = response.aiter_bytes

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
