"""Who may use the app: whoever has its token, since on a shared machine anyone can reach loopback too."""

import html
import os
import re
import secrets
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from duskfall.errors import InputError

TOKEN_VARIABLE = "DUSKFALL_TOKEN"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_SHORTEST_TOKEN = 16
_LINKED = re.compile(r"/(seat/\w+/?)?")
"""The pages that a link on another site, such as in an email, may open."""
_REFUSAL = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Duskfall</title><h1>This page cannot be opened</h1><p>{}</p></html>"""
"""A phone shows plain text too small to read."""


def new_token(lasting: str = "") -> str:
    """The user's own, if they have set one. Otherwise it is the `lasting` one, or a random one."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or lasting or secrets.token_urlsafe(24)
    if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.replace("-", "").replace("_", "").isalnum()):
        raise InputError(f"{TOKEN_VARIABLE} must be {_SHORTEST_TOKEN} or more letters, digits, - or _. Set it again.")
    return token


def guard(token: str) -> Middleware:
    def is_token(given: str | None) -> bool:
        return bool(given and secrets.compare_digest(given.encode(errors="replace"), token.encode()))

    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        try:
            port, origin = urlsplit(f"//{host}").port, urlsplit(request.headers.get("Origin", f"//{host}")).netloc
        except ValueError:
            raise web.HTTPForbidden(text="The Host or Origin header is malformed.") from None
        elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not _LINKED.fullmatch(
            request.path
        )
        if origin.lower() != host.lower() or elsewhere:
            raise web.HTTPForbidden(text="Requests from other sites are refused.")
        cookie = f"duskfall-{port}"  # a browser shares a host's cookies among its ports
        if request.path == "/" and is_token(request.query.get("token")):
            response = web.Response(status=303, headers={"Location": "./"})
            is_tls = request.headers.get("X-Forwarded-Proto") == "https"
            response.set_cookie(cookie, request.query["token"], httponly=True, samesite="Lax", secure=is_tls)
            return response
        if request.path.startswith("/seat/"):  # A person's link is its own token, which those routes check.
            return await handler(request)
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not (is_token(bearer) or is_token(request.cookies.get(cookie))):
            raise web.HTTPUnauthorized(
                text="This needs a token. Open the link that `duskfall serve` or `play` printed."
            )
        return await handler(request)

    @web.middleware
    async def check_readably(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await check(request, handler)
        except web.HTTPClientError as error:
            if "/api/" in request.path:
                raise
            page = _REFUSAL.format(html.escape(error.text or ""))
            return web.Response(status=error.status, text=page, content_type="text/html")

    return check_readably
