from cardgate.config.section import Section


class Scoring(Section, frozen=True):
    pass
