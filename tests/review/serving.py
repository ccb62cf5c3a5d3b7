"""A real server in a thread, and a reviewer who uses it without a browser."""

import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import unescape

import requests
import uvicorn

from failcost.review.app import Site
from failcost.review.desk import Desk
from failcost.review.publishing import Publisher
from failcost.sampling.records import recorded_draws
from failcost.workspace.folder import Workspace

IDS = [f"chat&{number:02}/é" for number in range(60)]
TRACE = "https://traces.example/s/"
MARKUP = (
    "<script>alert(1)</script><img src=x onerror=alert(1)> ![pixel](https://tracker.example/p.png) "
    "[press](javascript:alert(1)) [help](https://shop.example/help) {{7*7}}"
)


def said(conversation_id):
    answer = (
        f"# Found\n\nIt is **late**. {MARKUP}\n\n| a | b |\n|:-:|--:|\n| 1 | 2 |\n\n[1]: https://shop.example/terms"
    )
    lines = [("system", "Be kind. " * 400), ("user", f"Where is 2*3*4 {conversation_id}? {MARKUP}")]
    return enumerate([*lines, ("tool_call", '{"order": 7}'), ("assistant", answer + "\n\n" + "W" * 200)])


def drawn_ids(space, arm="audit"):
    return next(draw for draw in recorded_draws(Workspace(space.root)) if draw.arm == arm).conversation_ids


class Unhurried(Publisher):
    """Loading the pipeline ahead would only slow the tests that never publish."""

    def prepare(self):
        return ThreadPoolExecutor(1)


@dataclass
class Reviewer:
    link: str
    session: requests.Session = field(default_factory=requests.Session)

    def get(self, page, **query):
        return self.session.get(self.link + page, params=query)

    def post(self, action, /, **fields):
        return self.session.post(self.link + action, json=fields, headers={"Origin": self.link.rsplit("/", 2)[0]})

    def form(self, page="read", **query):
        """The hidden fields of the label form, or None if the page has none."""
        html = self.get(page, **({"arm": "audit", "month": "2026-06"} if page == "read" else {}) | query).text
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html)
        return {name: unescape(value) for name, value in hidden} or None

    def label(self, verdict, *modes, notes="", **query):
        """Of the next conversation, or of the one with `id`. Returns the id and the action."""
        form = self.form(**query)
        reply = self.post("label", **form, verdict=verdict, modes=modes, notes=notes)
        assert reply.ok, reply.text
        return form["conversation_id"], reply.json()["undo"]

    def listed(self, page="browse", **query):
        found = re.findall(r'<div><a href="conversation[^"]*">([^<]*)', self.get(page, **query).text)
        return {unescape(each) for each in found}


@contextmanager
def serving(space, reviewer):
    site = Site(Desk(Workspace(space.root)), Unhurried(space.root, ThreadPoolExecutor), "secret", reviewer)
    server = uvicorn.Server(uvicorn.Config(site.application({"127.0.0.1"}), log_level="warning", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield Reviewer(f"http://127.0.0.1:{listener.getsockname()[1]}/secret/")
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
