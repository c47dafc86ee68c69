"""Runs `duskfall play` as a user would, and plays its seats through their pages or their routes."""

import json
import re
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.people.helpers import room
from tests.runs.helpers import ON_RAY, Command, until
from tests.web.helpers import awaited, entered

FORM = ".move form > fieldset:enabled"
_NGINX = Path("/usr/sbin/nginx")
_MANUAL = Path(__file__).parents[2] / "docs/people.md"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Hosted:
    """A `duskfall play` process. `links` has each person's, by name, and `organiser` is the organiser's."""

    def __init__(self, folder, config=None, *flags, program=ON_RAY):
        self.out, self.port, self._program = folder / "out", free_port(), program
        if config:
            (folder / "people.yaml").write_text(json.dumps(config))
            flags = (folder / "people.yaml", *flags)
        self._words = "play", *flags, "--out", self.out, "--port", self.port

    def __enter__(self):
        self._command = command = Command(*self._words, program=self._program)
        self.process = command.process
        until(lambda: re.search("^(Keep|Ctrl-C).*\n", command.stdout, re.MULTILINE) or not command.running)
        assert command.running, command.stderr
        self.links = dict(re.findall(r"(\S+?):? (http\S+/seat/\S+)", command.stdout))
        self.organiser = command.stdout.split()[-1]
        return self

    def kill(self):
        """SIGKILL for the server, and for any Ray processes of its own."""
        self._command.__exit__()

    def wait_for(self, logged):
        until(lambda: logged in self._command.stderr)

    def __exit__(self, *_):
        with self._command:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(120)
        assert "Traceback" not in self._command.stderr, self._command.stderr


@contextmanager
def tls_proxy(folder, port):
    """Runs nginx on loopback in front of this port, with the `location` that the manual gives. Gives its origin."""
    if not _NGINX.exists():
        pytest.skip("needs nginx")
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out crt"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    [location] = re.findall(r"```nginx\n(.*?)```", _MANUAL.read_text(), re.DOTALL)
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ {temporary} access_log access.log;
            server {{
                listen 127.0.0.1:{(public := free_port())} ssl; ssl_certificate crt; ssl_certificate_key key;
                {location.replace(":8643", f":{port}")}
            }}
        }}"""
    )
    with Command("-p", folder, "-c", "nginx.conf", "-e", "stderr", program=[_NGINX]) as nginx:
        until(lambda: (folder / "nginx.pid").exists() or not nginx.running)
        assert nginx.running, nginx.stderr
        try:
            yield f"https://127.0.0.1:{public}"
        finally:
            nginx.process.terminate()


@contextmanager
def seated(page, settings, out, port=None):
    """Opens the first person's page, on a room in this process. Their game begins at once.

    Given the `port` of an earlier room, the page is left to reconnect.
    """

    async def begin():
        [browser] = await opened.everyone_ready()
        opened.start()
        return str(opened.client.make_url(browser.link))

    with entered(room(settings, out, port)) as opened:
        link = awaited(begin())
        if port:
            expect(page.locator("#offline")).to_be_hidden()
        else:
            page.goto(link)
        yield opened


def take_turn(page, words="I am on your side."):
    """Fills in the form on the page with the first of everything that it needs, and sends it."""
    form = page.locator(".move form")
    for box in form.locator("textarea").all():
        box.fill(words)
    for group in form.locator(".option > .pills").all():
        count = re.search(r"pick (\d)", group.locator("legend").inner_text())
        if count or group.locator("input[type=radio]").count():
            for pill in group.locator("input").all()[: int(count[1]) if count else 1]:
                pill.check()
    handle = form.element_handle()
    with page.expect_response("**/api/move") as response:
        form.get_by_role("button", name="Send").click()
    assert response.value.ok
    page.wait_for_function("form => !form.isConnected", arg=handle)


def tab_to(page, wanted):
    """Presses Tab until the keyboard is on this element, or in its group of radio buttons."""
    reached = "node => node === document.activeElement || (node.name && node.name === document.activeElement.name)"
    for _ in range(60):
        if wanted.evaluate(reached):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {wanted}")


def press(page, name):
    tab_to(page, page.get_by_role("button", name=name))
    page.keyboard.press("Enter")


def type_turn(page, words):
    """As `take_turn`, by keyboard alone. A new form must have taken the keyboard."""
    form = page.locator(".move form")
    expect(form.locator("h2")).to_be_focused()
    for field in form.locator(".option > .pills, .option textarea").all():
        if not (pills := field.locator("input").all()):
            tab_to(page, field)
            page.keyboard.type(words)
        for pill in pills[: 2 if "pick 2" in field.inner_text() else 1]:
            tab_to(page, pill)
            page.keyboard.press("Space")
    handle = form.element_handle()
    press(page, "Send")
    page.wait_for_function("form => !form.isConnected", arg=handle)


def asked(page):
    """The heading of the form on the page, if there is one."""
    return page.evaluate("document.querySelector('.move form > fieldset:enabled h2')?.textContent")
