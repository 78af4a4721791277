"""Asks the user's own command to describe an image. The only part of the rubric that is not pure."""

from pathlib import Path
from tempfile import TemporaryDirectory

from cardgate import programs
from cardgate.config.score import Scoring
from cardgate.redact import Secrets
from cardgate.score.document import Opinion

# A model that is asked whether something is wrong tends to find that it is.
PROMPT = (
    "Describe this image to someone who cannot see it. Give the text that you can read, in reading order, "
    "then the layout, the colours and any pictures. Only describe what you see.\n"
)
_IMAGE = "{image}"
_MOST_WORDS = 4000  # characters


def ask(config: Scoring, root: Path, image: bytes, suffix: str) -> Opinion:
    """Whatever goes wrong is part of the answer. The command gets a copy, so it cannot alter what is published."""
    command = config.opinion_command
    arguments = command if any(_IMAGE in each for each in command) else (*command, _IMAGE)
    try:
        with TemporaryDirectory() as folder:
            copy = Path(folder, f"card{suffix}")
            copy.write_bytes(image)
            arguments = tuple(each.replace(_IMAGE, str(copy)) for each in arguments)
            ending = programs.run(arguments, PROMPT.encode(), root, config.opinion_timeout, Secrets(()))
    except OSError as error:
        return Opinion(error=f"The image could not be copied for {command[0]}: {error.strerror}.")
    if ending.status:
        return Opinion(error=f"{ending} Check opinion_command and opinion_timeout under [score].")
    return Opinion(ending.answer[:_MOST_WORDS]) if ending.answer else Opinion(error=f"{command[0]} printed nothing.")
