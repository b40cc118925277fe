"""Serving the page on this machine alone."""

import socket
import webbrowser
from collections.abc import Callable
from threading import Thread

import uvicorn

from coolfront.errors import InputError
from coolfront.web.guard import HOST, Guard
from coolfront.web.routes import application
from coolfront.web.workspace import Workspace


def serve(workspace: Workspace, port: int, browse: bool, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. A `port` of 0 is any free one. `announce` is given the address."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another.") from None
    with listener:
        guard = Guard(application(workspace), listener.getsockname()[1])
        announce(guard.address)
        if browse:  # a browser in the terminal would not return
            Thread(target=webbrowser.open, args=[guard.address_for_one_use()], daemon=True).start()
        settings = uvicorn.Config(
            guard,
            log_level="warning",  # a log of requests would hold the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(settings).run([listener])
