"""Asks the user's own command to describe an image. The only part of the rubric that is not pure."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from cardgate.config.score import Scoring
from cardgate.redact import SECRET_NAME, redact_output
from cardgate.rubric.document import Opinion

# A model that is asked whether something is wrong tends to find that it is.
PROMPT = (
    "Describe this image to someone who cannot see it. Give the text that you can read, in reading order, "
    "then the layout, the colours and any pictures. Only describe what you see.\n"
)
_IMAGE = "{image}"
_MOST_BYTES = 65_536
_MOST_WORDS, _MOST_ERROR = 4000, 300  # characters
_SHORTEST_SECRET = 6


def ask(config: Scoring, root: Path, image: bytes, suffix: str) -> Opinion:
    """Whatever goes wrong is part of the answer. The command gets a copy, so it cannot alter what is published."""
    command = config.opinion_command
    arguments = command if any(_IMAGE in each for each in command) else (*command, _IMAGE)
    try:
        with TemporaryDirectory() as folder, TemporaryFile() as words, TemporaryFile() as complaints:
            copy = Path(folder, f"card{suffix}")
            copy.write_bytes(image)
            with subprocess.Popen(
                [each.replace(_IMAGE, str(copy)) for each in arguments],
                stdin=subprocess.PIPE,
                stdout=words,
                stderr=complaints,
                cwd=root,
                start_new_session=True,
            ) as process:
                try:
                    process.communicate(PROMPT.encode(), config.opinion_timeout)
                finally:
                    if process.returncode is None:
                        with suppress(ProcessLookupError):
                            os.killpg(process.pid, signal.SIGKILL)
            if process.returncode:
                said = _said(complaints)[-_MOST_ERROR:]
                return Opinion(error=f"{command[0]} exited with {process.returncode}. {said}".strip())
            said = _said(words)[:_MOST_WORDS]
            return Opinion(said) if said else Opinion(error=f"{command[0]} printed nothing.")
    except subprocess.TimeoutExpired:
        return Opinion(error=f"{command[0]} was stopped after {config.opinion_timeout:g} s. Raise opinion_timeout.")
    except (OSError, ValueError) as error:
        return Opinion(error=f"{command[0]} could not be run ({error}). Correct opinion_command under [score].")


def _said(output: IO[bytes]) -> str:
    output.seek(0)
    secrets = [value for name, value in os.environ.items() if SECRET_NAME.search(name)]
    text = output.read(_MOST_BYTES).decode(errors="replace")
    return redact_output(text, (secret for secret in secrets if len(secret) >= _SHORTEST_SECRET)).strip()
