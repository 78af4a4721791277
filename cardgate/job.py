"""A project as it stands at one moment."""

import functools
import os
from pathlib import Path

from cardgate.capture.assets import Assets
from cardgate.capture.machine import Machine, find_machine
from cardgate.checker import Checker
from cardgate.config import Project
from cardgate.render import Renderer
from cardgate.store.cache import Cache


class Job:
    """The project's parts, and how its posts are to be made. Make a new one after a file changes."""

    def __init__(
        self,
        project: Project,
        *,
        size: str = "",
        selector: str = "",
        write_cache: bool = True,
    ) -> None:
        settings = project.config.cache
        self.project = project
        self.renderer = Renderer(project, size=size, selector=selector)
        self.assets = Assets(project)
        self.cache = Cache(project.located(settings.folder), settings.megabytes, read_only=not write_cache)
        # What holds for the whole machine is kept for all of its projects, where there is a home to keep it in.
        home = os.environ.get("XDG_CACHE_HOME") or (os.environ.get("HOME") and f"{os.environ['HOME']}/.cache")
        shared = home and settings.megabytes and os.access(Path(home).parent, os.W_OK)
        self.machine_cache = Cache(Path(f"{home}/cardgate"), 1, read_only=not write_cache) if shared else self.cache
        self.checker = Checker(project, self.cache)

    @functools.cached_property
    def machine(self) -> Machine:
        return find_machine(self.project)
