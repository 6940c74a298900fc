"""Drives Firefox through Marionette, its own WebDriver server. Playwright needs a build of Firefox with its patches."""

import json
import socket
import subprocess
import time
from contextlib import closing, contextmanager

PATIENCE = 120  # seconds
# WebDriver's codes for keys.
TAB, ENTER, ESCAPE, END, DOWN = "\ue004", "\ue006", "\ue00c", "\ue010", "\ue015"


@contextmanager
def started(program, profile):
    """A headless Firefox that looks up no host, and saves downloads in the folder of its `profile`."""
    preferences = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(profile),
    }
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            address = ("127.0.0.1", int(eventually(lambda: port.exists() and port.read_text())))
            with closing(socket.create_connection(address, PATIENCE)) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


def eventually(read):
    """The first value of `read()` that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (value := read()):
        assert time.monotonic() < deadline, "Firefox never got there"
        time.sleep(0.05)
    return value


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.command("NewSession")
        self.command("SetWindowRect", width=1400, height=900)

    def command(self, name, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{name}", arguments]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        *_, error, answer = self._receive()
        assert not error, error
        return answer

    def open(self, url):
        """Loads the page afresh, even if only the fragment differs."""
        self.command("Navigate", url="about:blank")
        self.command("Navigate", url=url)

    def value(self, expression):
        return self.command("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def text(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)})?.textContent")

    def click(self, selector):
        (node,) = self.command("FindElement", using="css selector", value=selector)["value"].values()
        self.command("ElementClick", id=node)

    def press(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.command("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def _receive(self):
        size = b"".join(iter(lambda: self._stream.read(1).strip(b":"), b""))
        return json.loads(self._stream.read(int(size)))
