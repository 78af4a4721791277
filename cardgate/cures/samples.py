"""Copy to try a template with."""

from itertools import cycle, islice

# Ordinary prose wraps differently from one text to the next, so there are several.
PROSE = (
    "How a small team learned to plan its week, share the work fairly and still leave on time every Friday. ",
    "Everything we discovered about growing winter vegetables without a greenhouse, and what we would change. ",
    "Morning markets bring neighbours together, because shopping becomes a conversation when someone knows your name. ",
)
LONG_WORD = "Kraftfahrzeughaftpflichtversicherung"
CJK = "小さなチームが一週間の計画を立て、仕事を公平に分け合う方法を学びました。"
RIGHT_TO_LEFT = "كيف تعلم فريق صغير أن يخطط أسبوعه ويتقاسم العمل بعدل "


def of_length(sample: str, characters: int) -> str:
    return "".join(islice(cycle(sample), characters)).rstrip()
