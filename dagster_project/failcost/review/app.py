"""The routes. Pages are rendered here, and the script sends actions as JSON."""

import re
import unicodedata
from collections.abc import Awaitable, Callable, Collection
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote, unquote

import jinja2
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from failcost.errors import FailcostError
from failcost.review import actions, pages
from failcost.review.access import POLICY, REPORT_POLICY, Gate
from failcost.review.desk import Desk
from failcost.review.publishing import Publisher
from failcost.review.store import RULING
from failcost.review.turns import READS_UNTIL_IT_RETURNS
from failcost.text.formatting import Figures, percent, plural
from failcost.workspace.published import report_path

_COOKIE = "failcost_reviewer"
_MOST_REQUEST_BYTES = 2**22
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("failcost.review"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "plural": plural,
    "percent": percent,
    "count": "{:,}".format,
    "month": lambda month: f"{datetime.strptime(str(month)[:7], '%Y-%m'):%B %Y}",
}
_TEMPLATES.globals |= {
    "address": pages.address,
    "described": actions.described,
    "show": Figures(""),
    "READS_UNTIL_IT_RETURNS": READS_UNTIL_IT_RETURNS,
}

Endpoint = Callable[[Request], Response | Awaitable[Response]]


class NameForm(BaseModel):
    name: str


def reviewer_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not (0 < len(name) <= 60 and name.isprintable()) or name.lower() == RULING:
        raise FailcostError(f"A reviewer's name has 1 to 60 characters, and cannot be “{RULING}”.")
    return name


def _explained(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc'])) or 'The request'}: {first['msg']}."
    return str(error)


@dataclass(frozen=True)
class Site:
    desk: Desk
    publisher: Publisher
    secret: str
    default_reviewer: str | None  # none when the page is shared, so that each person gives their own

    def _reviewer(self, request: Request) -> str | None:
        given = request.cookies.get(_COOKIE)
        return reviewer_name(unquote(given)) if given else self.default_reviewer

    def _page(self, view: Callable[[Desk, str, pages.Query], pages.Page]) -> Endpoint:
        def endpoint(request: Request) -> Response:
            status, reviewer = 200, None
            try:
                reviewer = self._reviewer(request)
                desk = self.desk.look_at_the_files()
                template, values = view(desk, reviewer, request.query_params) if reviewer else ("name.html", {})
            except (FailcostError, OSError, ValidationError) as error:
                status, template, values = 400, "fault.html", {"message": _explained(error)}
            html = _TEMPLATES.get_template(template).render({"faults": (), **values}, reviewer=reviewer)
            return HTMLResponse(html, status, background=BackgroundTask(self.publisher.prepare))

        return endpoint

    def _action(self, form: type[BaseModel], act: Callable[[Desk, str, Any], actions.Outcome]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            try:
                if not 0 < int(request.headers.get("content-length", 0)) <= _MOST_REQUEST_BYTES:
                    raise FailcostError("The request is empty or too large.")
                if not (reviewer := self._reviewer(request)):
                    raise FailcostError("Give your name first: load the page again.")
                sent = form.model_validate_json(await request.body())
                outcome = await run_in_threadpool(lambda: act(self.desk.look_at_the_files(), reviewer, sent))
                return JSONResponse(asdict(outcome))
            except actions.StaleError as error:
                return JSONResponse({"said": str(error), "seen": error.seen, "notes": error.notes}, 409)
            except (FailcostError, OSError, ValidationError) as error:
                return JSONResponse({"said": _explained(error)}, 400)

        return endpoint

    async def _set_name(self, request: Request) -> Response:
        try:
            name = reviewer_name(NameForm.model_validate_json(await request.body()).name)
        except (FailcostError, ValidationError) as error:
            return JSONResponse({"said": _explained(error)}, 400)
        response = JSONResponse({"said": f"You are reading as {name}."})
        response.set_cookie(_COOKIE, quote(name), path=f"/{self.secret}/", httponly=True, samesite="lax")
        return response

    def _publish(self, request: Request) -> Response:
        try:
            self.publisher.publish()
        except FailcostError as error:
            return JSONResponse({"said": str(error)}, 400)
        return JSONResponse({"said": "Published."})

    def _report(self, request: Request) -> Response:
        """Here, each id in it also leads to its conversation."""
        if not (path := report_path(self.desk.workspace)).exists():
            return HTMLResponse("Nothing has been published yet.", 404)
        html = re.sub(r'<a data-id="([^"]*)"[^>]*', r'<a href="conversation?id=\1"', path.read_text(encoding="utf-8"))
        html = html.replace("<main>", '<main><p class="note"><a href="./">Back to reading</a></p>', 1)
        return HTMLResponse(html, headers={POLICY: REPORT_POLICY})

    def application(self, host_names: Collection[str]) -> ASGIApp:
        views = (pages.read, pages.browse, pages.disputes, pages.conversation)
        posts = {
            "label": self._action(actions.DrawnLabelForm, actions.label),
            "correct": self._action(actions.LabelForm, actions.correct),
            "name-mode": self._action(actions.NewModeForm, actions.name_mode),
            "give-mode": self._action(actions.GiveModeForm, actions.give_mode),
            "undo": self._action(actions.UndoForm, actions.undo),
            "set-name": self._set_name,
            "publish": self._publish,
        }
        routes = [
            Route("/", self._page(pages.home)),
            Route("/name", self._page(lambda *_: ("name.html", {}))),
            Route("/report", self._report),
            *(Route(f"/{view.__name__}", self._page(view)) for view in views),
            *(Route(f"/{name}", endpoint, methods=["POST"]) for name, endpoint in posts.items()),
            Mount("/static", StaticFiles(packages=[("failcost.review", "static")])),
        ]
        return Gate(Starlette(routes=[Mount(f"/{self.secret}", routes=routes)]), self.secret, host_names)
