"""Sends one message to Slack, e-mail, a webhook or anything else that Apprise knows."""

import logging
import re
from dataclasses import dataclass

from failcost.publish.delivery.ledger import DeliveryError
from failcost.settings.delivery import Secret, reveal

# All but the line feed, and those that turn the direction of text.
_CONTROL_CHARACTERS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    kind: str  # Apprise's: info, warning or failure


def _escape_markup(text: str) -> str:
    """Chat services read <...> as a link or a mention, [...](...) as a link, and @name as a mention."""
    text = re.sub(_CONTROL_CHARACTERS, "", text.replace("\t", " "))
    text = text.replace("<", "\u2039").replace(">", "\u203a").replace("](", "] (")
    return re.sub(r"(?<!\w)@", "\uff20", text)


def send(target: Secret, message: Message) -> None:
    if not (url := reveal(target)):
        raise DeliveryError("that environment variable is not set")
    import apprise

    # Its log lines can quote the address.
    log = logging.getLogger("apprise")
    was_disabled, log.disabled = log.disabled, True
    try:
        service = apprise.Apprise(asset=apprise.AppriseAsset(app_id="failcost", async_mode=False))
        # One service to a variable, or a failure of one would repeat the message to the others.
        if not service.add([url]):
            raise DeliveryError("it does not hold an Apprise URL, such as slack://, mailtos:// or jsons://")
        if "overflow=" not in url:  # left to itself, a service cuts a long message short or refuses it
            service[0].overflow_mode = apprise.OverflowMode.SPLIT
        text = apprise.NotifyFormat.TEXT
        if not service.notify(
            _escape_markup(message.body), _escape_markup(message.title), message.kind, body_format=text
        ):
            raise DeliveryError("the service could not be reached, or refused the message")
    finally:
        log.disabled = was_disabled
