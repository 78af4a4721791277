from cardgate.config.section import Section


class Destination(Section, frozen=True):
    folder: str = ""


class Publishing(Section, frozen=True):
    late_days: int = 3
