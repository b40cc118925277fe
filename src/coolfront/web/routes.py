"""The page's addresses. None of them takes a path."""

from collections.abc import Awaitable, Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from coolfront.errors import CoolfrontError, EntryError, InputError
from coolfront.report.page import report_page, report_script, report_style
from coolfront.studyfile.editing import ChangedElsewhereError
from coolfront.studyfile.origin import PlacedError
from coolfront.tables.limits import check_limit
from coolfront.web.drafting import Corrected
from coolfront.web.table_list import OverlapError
from coolfront.web.views import choice_view, review_view, settings_view
from coolfront.web.workspace import Workspace

_SCRIPTS = ("requests", "drafting", "settings", "results", "actions", "page")
_MOST_BYTES = 1_000_000  # of a request that is no table

Given = TypeVar("Given", bound=BaseModel)
Endpoint = Callable[[Request], Awaitable[Response]]


class _Nothing(BaseModel):
    pass


class _Shown(BaseModel):
    version: str


class _Table(_Shown):
    place: int


class _Drawing(BaseModel):
    name: str


class _Change(_Shown):
    field: tuple[str, ...]
    text: str


class _Columns(BaseModel):
    table: str
    columns: list[Corrected]


class _Result(_Shown):
    solve: str | dict[str, str]
    condition: str | None = None
    results: dict[str, str] | None


class _Start(BaseModel):
    workers: Annotated[int, Field(ge=1, le=4096)] | None = None
    retry_failed: bool = False


class _Run(BaseModel):
    run: str


class _Upload(BaseModel):
    name: str
    sheet: str = ""
    encoding: str = ""
    replacing: int | None = None


def application(workspace: Workspace) -> Starlette:
    def change(given: _Change) -> dict[str, Any]:
        choice = workspace.change(given.version, given.field, given.text)
        return settings_view(workspace) | {"choice": choice_view(choice)}

    def saved_report(_: _Nothing) -> Response:
        review = workspace.review()
        return _download("report.html", report_page(review.verdict.title, review.report))

    async def upload(request: Request) -> Response:
        given = _Upload.model_validate(dict(request.query_params))
        content = await _body(request, lambda size: check_limit(Path(given.name), size / 1e6, "MB"))
        options = given.model_dump(include={"sheet", "encoding"}, exclude_defaults=True)
        taken = given.name, content, options, given.replacing
        return JSONResponse({"said": await run_in_threadpool(workspace.take_table, *taken)})

    runner = workspace.runner
    routes = [
        Route("/", _shell),
        _get("/page.js", _Nothing, lambda _: Response(_script(), media_type="text/javascript")),
        _get("/page.css", _Nothing, lambda _: Response(_style(), media_type="text/css")),
        _get("/status", _Nothing, lambda _: workspace.status()),
        _get("/settings", _Nothing, lambda _: settings_view(workspace)),
        _get("/review", _Nothing, lambda _: review_view(workspace)),
        _get("/logs", _Run, lambda given: workspace.logs(given.run)),
        _get("/report.html", _Nothing, saved_report),
        _get("/next.csv", _Nothing, lambda _: _download("next.csv", workspace.review().next_table)),
        Route("/table", upload, methods=["POST"]),
        _post(
            "/study",
            _Columns,
            lambda given: {"warnings": workspace.create(given.table, given.columns)},
        ),
        _post("/remove", _Table, lambda given: workspace.remove_table(given.version, given.place)),
        _post("/again", _Shown, lambda given: {"said": workspace.start_again(given.version)}),
        _get(
            "/drawing", _Drawing, lambda given: _download("drawing", workspace.drawing(given.name))
        ),
        _post("/change", _Change, change),
        _post(
            "/result", _Result, lambda g: workspace.tell(g.version, g.solve, g.condition, g.results)
        ),
        _post("/start", _Start, lambda g: runner.start(workspace.study, g.workers, g.retry_failed)),
        _post("/stop", _Nothing, lambda _: runner.stop(workspace.study)),
        _post("/draw", _Run, lambda given: workspace.draw(given.run)),
    ]
    refusals = dict.fromkeys((CoolfrontError, OSError, ValidationError), _refusal)
    return Starlette(routes=routes, exception_handlers=refusals)


def _get(path: str, shape: type[Given], answer: Callable[[Given], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        return await _answered(answer, shape.model_validate(dict(request.query_params)))

    return Route(path, endpoint)


def _post(path: str, shape: type[Given], answer: Callable[[Given], object]) -> Route:
    def check_size(size: int) -> None:
        if size > _MOST_BYTES:
            raise InputError("The request is too large.")

    async def endpoint(request: Request) -> Response:
        return await _answered(answer, shape.model_validate_json(await _body(request, check_size)))

    return Route(path, endpoint, methods=["POST"])


async def _answered(answer: Callable[[Given], object], given: Given) -> Response:
    found = await run_in_threadpool(answer, given)
    return found if isinstance(found, Response) else JSONResponse(found or {})


async def _body(request: Request, check_size: Callable[[int], None]) -> bytes:
    """One that is too large is refused unread, or as soon as it proves so."""
    check_size(int(request.headers.get("content-length", 0)))
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        check_size(len(content))
    return bytes(content)


def _refusal(_: Request, error: Exception) -> Response:
    """`keys` and `reason` let the page put the message beside its field."""
    entry = error.entry if isinstance(error, PlacedError) else error
    refusal: dict[str, Any] = {"error": str(error)}
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        refusal["error"] = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    refusal |= {"keys": entry.keys, "reason": entry.reason} if isinstance(entry, EntryError) else {}
    refusal |= {"overlaps": error.place} if isinstance(error, OverlapError) else {}
    return JSONResponse(refusal, 409 if isinstance(error, ChangedElsewhereError) else 400)


async def _shell(request: Request) -> Response:
    """The guard has checked the token, so it is our own."""
    return HTMLResponse(_static("page.html").replace("TOKEN", request.query_params["token"]))


def _download(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


@cache
def _script() -> str:
    return "\n".join([report_script(), *(_static(f"{name}.js") for name in _SCRIPTS)])


def _style() -> str:
    return f"{report_style()}\n{_static('page.css')}"


def _static(name: str) -> str:
    return (files("coolfront.web") / "static" / name).read_text("utf-8")
