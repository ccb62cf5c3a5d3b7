import pytest


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No proxy, no waiting between retries, and none of the developer's own keys."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr("failcost.inputs.remote.web.BACKOFF_SECONDS", 0)
    for name in ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY", "LANGSMITH_API_KEY", "PHOENIX_API_KEY"):
        monkeypatch.setenv(name, f"made-up-{name.lower()}")
    monkeypatch.delenv("LANGSMITH_WORKSPACE_ID", raising=False)
