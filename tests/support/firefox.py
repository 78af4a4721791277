"""The system's Firefox, over its own Marionette protocol. Playwright drives only a build of its own."""

import base64
import io
import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import numpy as np
from PIL import Image


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()
        self._call("NewSession")
        self._call("SetWindowRect", width=1280, height=900)

    def open(self, url):
        self._call("Navigate", url=url)

    def run(self, script):
        return self._call("ExecuteScript", script=script, args=[])["value"]

    def count(self, selector, color):
        """The pixels of that colour, once the element's pictures have loaded."""
        self.run(
            "return Promise.all([...document.querySelectorAll('dialog image')].map((part) =>"
            " Object.assign(new Image(), {src: part.href.baseVal}).decode()))"
            ".then(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(0)))))"
        )
        [element] = self._call("FindElement", using="css selector", value=selector)["value"].values()
        shot = base64.b64decode(self._call("TakeScreenshot", id=element, full=False)["value"])
        image = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)
        return int((np.abs(image - color).max(axis=2) < 12).sum())

    def _call(self, name, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result

    def _read(self):
        digits = b""
        while (digit := self._stream.read(1)).isdigit():
            digits += digit
        return json.loads(self._stream.read(int(digits)))


# It would otherwise call on its maker's servers as it starts.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.manage-offline-status": False}


@contextmanager
def firefox(folder):
    (folder / "user.js").write_text(
        "".join(f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in PREFERENCES.items())
    )
    binary = (
        shutil.which("firefox-esr") or shutil.which("firefox") or "/Applications/Firefox.app/Contents/MacOS/firefox"
    )
    command = [binary, "--headless", "--marionette", "--no-remote", "--profile", folder]
    with subprocess.Popen(
        command, env={"HOME": str(folder)}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            port, deadline = folder / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
