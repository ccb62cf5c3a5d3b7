from apprise.plugins.custom_json import NotifyJSON

from failcost.publish.delivery.messages import Message, send
from tests.listeners import Webhook, listening


def test_a_long_message_is_split_and_has_no_control_characters(monkeypatch):
    monkeypatch.setattr(NotifyJSON, "body_maxlen", 200)
    lines = [f"alert-{n}" for n in range(60)]
    with listening(Webhook) as hook:
        monkeypatch.setenv("HOOK", f"json://{hook.address}")
        send("${HOOK}", Message("June\x1b", "\x07\u202e\n".join(lines), "info"))
    bodies = [each["message"] for each in hook.received]
    assert (len(bodies) > 1, max(map(len, bodies)) <= 200) == (True, True)
    assert " ".join(bodies).split() == lines
    assert "\x1b" not in hook.received[0]["title"]
