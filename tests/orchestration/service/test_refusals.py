import socket

from tests.support import cli


def test_serve_names_a_busy_port_and_a_bad_schedule(space):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in cli("serve", space.root, "--port", port).stderr
        space.configure('[service]\nschedule = "monthly"')
        assert "service.schedule: this is not a cron line" in cli("serve", space.root, "--port", port).stderr
