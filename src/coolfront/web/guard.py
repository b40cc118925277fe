"""Who may use the page: whoever has its address, from the page itself."""

from secrets import compare_digest, token_urlsafe

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Every request needs the token. The Host header tells a name that was rebound to this
    machine, and the Origin header another site's script.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port, self._token = app, port, token_urlsafe(32)
        self._ticket: str | None = None

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self._port}/?token={self._token}"

    def address_for_one_use(self) -> str:
        """For starting a browser, whose command line the machine's other users can read."""
        self._ticket = token_urlsafe(32)
        return f"http://{HOST}:{self._port}/?ticket={self._ticket}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._answer(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        """None for a request that may pass."""
        host = request.headers.get("host")
        if host not in (f"{HOST}:{self._port}", f"localhost:{self._port}"):
            return PlainTextResponse("This page answers only as 127.0.0.1 or localhost.", 403)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This page takes no requests from other sites.", 403)
        if _matches(request.query_params.get("ticket"), self._ticket):
            self._ticket = None
            return RedirectResponse(f"/?token={self._token}", 303)
        if not _matches(request.query_params.get("token"), self._token):
            return PlainTextResponse("Use the whole address that `coolfront open` printed.", 403)
        return None


def _matches(given: str | None, secret: str | None) -> bool:
    return bool(given and secret and compare_digest(given.encode(), secret.encode()))
