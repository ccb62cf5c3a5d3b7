"""Asks a mock what failcost asked it, through the client that each vendor generates from its OpenAPI spec.

It runs in .venv-clients: python vendor_clients.py TOOL ADDRESS, with failcost's requests on standard input.
A parameter that the client does not know, or a reply that does not fit its types, raises.
"""

import json
import os
import re
import sys
from datetime import datetime
from typing import get_args


def arguments(query):
    named = {re.sub("[A-Z]", r"_\g<0>", name).lower(): value for name, value in query.items()}
    return {name: datetime.fromisoformat(value) if "time" in name else value for name, value in named.items()}


def ask_langfuse(address, path, query):
    from langfuse.api import LangfuseAPI

    keys = {"username": os.environ["LANGFUSE_PUBLIC_KEY"], "password": os.environ["LANGFUSE_SECRET_KEY"]}
    client = LangfuseAPI(base_url=address, **keys)
    return len((client.observations if "observations" in path else client.scores).get_many(**arguments(query)).data)


def ask_langsmith(address, path, query):
    from langsmith import Langsmith, schemas
    from langsmith.types import Run, RunSelectField

    client = Langsmith(base_url=address, api_key=os.environ["LANGSMITH_API_KEY"])
    if "runs" in path:
        assert set(query["selects"]) <= set(get_args(RunSelectField))
        runs = client.runs.with_raw_response.query_v2(**arguments(query)).json()["items"]
        assert all(set(run) <= set(Run.model_fields) for run in runs)
        return len([Run.model_validate(run) for run in runs])
    # The generated client has no method for these, so only the replies are checked.
    records = client.get(path, cast_to=object, options={"params": query})
    return len([schemas.Feedback.model_validate(record) for record in records] if "feedback" in path else records)


if __name__ == "__main__":
    ask = {"Langfuse": ask_langfuse, "LangSmith": ask_langsmith}[sys.argv[1]]
    print(sum(ask(sys.argv[2], path, query) for path, query in json.load(sys.stdin)))
