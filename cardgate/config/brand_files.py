"""The logos and fonts of `[brand]`, and the addresses at which a card finds them wherever its deck is."""

from pathlib import Path

from cardgate.config import CONFIG_FILE, Project
from cardgate.model.errors import UsageError

_FOLDER = "/_brand/"  # page/pictures.js knows a logo by it
_FONT_SUFFIXES = (".woff2", ".woff", ".ttf", ".otf", ".ttc")


def brand_files(project: Project) -> dict[str, tuple[str, Path]]:
    """By key, its address and its file. A font that is given as a family has neither."""
    brand, found = project.config.brand, {}
    fonts = {"font": brand.font, "heading_font": brand.heading_font}
    named = {"logo": brand.logo, "logo_dark": brand.logo_dark}
    named |= {key: typed for key, typed in fonts.items() if typed.lower().endswith(_FONT_SUFFIXES) or "/" in typed}
    for key, typed in named.items():
        if not typed:
            continue
        if "\0" in typed or not (path := project.located(typed)).is_file():
            raise UsageError(
                f'{project.root / CONFIG_FILE}: `{key}` under [brand] is "{typed}", and there is no such file. '
                "Save it in the project, and give its path from there."
            )
        found[key] = f"{_FOLDER}{key}{path.suffix.lower() if path.suffix[1:].isalnum() else ''}", path
    return found
