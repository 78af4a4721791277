from cardgate.config.section import Section


class Preset(Section, frozen=True):
    pass
