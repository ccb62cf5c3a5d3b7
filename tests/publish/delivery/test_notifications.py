import duckdb
import pytest
from apprise.plugins.slack import NotifySlack

from failcost.publish.delivery.outbox import deliver
from failcost.workspace.folder import Workspace
from tests.listeners import Mail, Webhook, listening
from tests.months import Months
from tests.support import cli

SECRET = "s3cretT0ken"
ONE_TARGET = '[notifications]\nurls = ["${HOOK}"]\n'


@pytest.fixture
def hook(monkeypatch):
    with listening(Webhook) as server:
        monkeypatch.setenv("HOOK", f"json://{server.address}/{SECRET}")
        yield server


def delivered(space):
    said = []
    deliver(Workspace.open(space.root), said.append)
    return said


def change(space, sql):
    with duckdb.connect(space.root / "failcost.duckdb") as connection:
        connection.execute(sql)


def test_a_failed_delivery_leaves_the_publication_and_a_run_with_nothing_new_retries_it(space, hook):
    space.configure(ONE_TARGET + 'report_url = "https://example.com/report.html"')
    Months().add("2026-01", 31).write(space)
    hook.status = 500
    first = cli("run", space.root, "--verbose")
    assert first.exit_code == 0
    assert "Could not notify ${HOOK}" in first.stderr
    assert space.row("monthly_summary").conversations == 31

    hook.status = 200
    second = cli("run", space.root)
    assert "Nothing is new" in second.stderr
    assert "Sent 1 alert" in second.stderr
    cli("run", space.root)
    (message,) = hook.received
    assert "audit_missing (January 2026)" in message["message"]
    assert message["message"].endswith("https://example.com/report.html")
    assert SECRET not in first.output + second.output
    assert not [path for path in space.root.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_a_failed_run_is_sent_once_for_each_cause(space, hook):
    space.configure(ONE_TARGET)
    Months().add("2026-01", 31).write(space)
    space.write("audit.csv", "conversation_id,verdict\nc1,perhaps\n")
    hook.status = 500
    assert "Could not tell ${HOOK} of the failure" in cli("run", space.root).stderr
    hook.status = 200
    assert [cli("run", space.root).exit_code for _ in range(2)] == [1, 1]
    space.configure("not toml")
    assert cli("run", space.root).exit_code == 1
    bad_cell, bad_settings = (message["message"] for message in hook.received)
    assert "inputs/audit.csv, row 2 cannot be used" in bad_cell
    assert "failcost.toml" in bad_settings


def test_a_failure_that_was_never_heard_of_is_sent_after_the_recovery(published, hook):
    published.configure(ONE_TARGET + "unknown = 1")
    assert cli("run", published.root).exit_code == 1
    published.configure(ONE_TARGET)
    delivered(published)
    for status in (500, 200):
        hook.status = status
        published.configure("not toml")
        cli("run", published.root)
        hook.status = 200
        published.configure(ONE_TARGET)
        delivered(published)
    late, again = (message["message"] for message in hook.received if "a run failed" in message["title"])
    assert "A later run has succeeded" in late
    assert "The last publication stands" in again


def test_an_alert_is_new_when_its_severity_changes_and_not_its_wording(published, hook):
    published.configure(ONE_TARGET)
    change(published, "update alerts set severity = 'info' where code = 'blind_spot'")
    warnings = len(published.query("from alerts where severity = 'warning'"))
    assert delivered(published) == [f"Sent {warnings} alerts to ${{HOOK}}"]
    change(published, "update alerts set message = message || ' Reworded.'")
    assert delivered(published) == []
    change(published, "update alerts set severity = 'error' where code = 'blind_spot' and month = '2026-12-01'")
    assert delivered(published) == ["Sent 1 alert to ${HOOK}"]
    assert [message["type"] for message in hook.received] == ["warning", "failure"]


def test_a_backlog_goes_in_batches_with_each_alert_once(published, hook):
    published.configure(ONE_TARGET)
    change(
        published, "delete from alerts; insert into alerts select null, 'c', n, 'error', '#' || n from range(45) t(n)"
    )
    delivered(published)
    sent = [line.split("#")[1] for message in hook.received for line in message["message"].split("\n\n")]
    assert (len(hook.received), sorted(map(int, sent))) == (3, list(range(45)))


def test_each_target_has_its_own_record_and_no_problem_shows_an_address(published, hook, monkeypatch, capfd):
    published.configure('[notifications]\nurls = ["${UNSET}", "${BAD}", "${HOOK}"]')
    monkeypatch.setenv("BAD", f"nonsense://{SECRET}")
    unset, bad, sent = sorted(delivered(published), key=lambda line: ("UNSET" not in line, "BAD" not in line))
    assert "is not set" in unset
    assert "does not hold an Apprise URL" in bad
    assert sent.startswith("Sent")
    assert SECRET not in bad + "".join(capfd.readouterr())
    assert len(delivered(published)) == 2
    assert len(hook.received) == 1


def test_slack_and_mail_get_users_text_as_text(published, hook, monkeypatch):
    published.configure('[notifications]\nurls = ["${SLACK}", "${MAIL}"]')
    change(published, "update alerts set message = '<!channel> @here <a href=x>[a](b) é'")
    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://{hook.address}")
    monkeypatch.setenv("SLACK", "slack://T1/B1/token")
    with listening(Mail) as mail:
        monkeypatch.setenv("MAIL", f"mailto://{mail.address}?from=failcost@example.com&to=team@example.com")
        assert [line[:4] for line in delivered(published)] == ["Sent", "Sent"]
    (letter,), (post,) = mail.received, hook.received
    assert "new alerts" in letter["Subject"]
    for text in (letter.get_body().get_content(), post["attachments"][0]["text"]):
        assert "channel" in text
        assert not any(markup in text for markup in ("<!", "@here", "<a ", "](b"))


def test_an_address_in_the_settings_is_refused_and_not_shown(space):
    space.configure(f'[notifications]\nurls = ["slack://{SECRET}"]')
    result = cli("run", space.root)
    assert "Put it in an environment variable" in result.stderr
    assert SECRET not in result.output


def test_a_test_message(space, hook):
    space.configure(ONE_TARGET)
    assert (cli("test-notifications", space.root).exit_code, len(hook.received)) == (0, 1)
    hook.status = 403
    assert cli("test-notifications", space.root).exit_code == 1
