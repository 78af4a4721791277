"""The rubric. Raise its version when a row or a measurement changes, since scores then stop being comparable."""

from cardgate.config.score import Criterion

RUBRIC_VERSION = 1

# fmt: off
CRITERIA = {
    "colour-count": Criterion(
        "visual_design", "colours", (10, 8, 6, 5),
        ("a riot of colour", "colours compete", "busy", "one colour too many", "a tight palette"),
        "Reuse one background, one text colour and one accent.",
    ),
    "focal-point": Criterion(
        "visual_design", "largest_text", (8, 11, 14, 18),
        ("nothing catches the eye", "a faint lead", "a modest lead", "a clear lead", "stops the scroll"),
        "Make the headline larger.",
    ),
    "likeness": Criterion(
        "visual_design", "reference_difference", (25, 10, 3, 0.5),
        ("another design", "loosely alike", "visibly different", "close", "matches the reference"),
        "Bring the regions that differ into line with the reference.",
    ),
    "margins": Criterion(
        "layout", "margin", (1, 2, 3, 4),
        ("text meets the edge", "cramped", "tight", "a little tight", "room to breathe"),
        "Add padding, to move the text in from the edge.",
    ),
    "even-spacing": Criterion(
        "layout", "gap_spread", (2, 1, 0.5, 0.25),
        ("scattered", "ragged", "visibly uneven", "nearly even", "even"),
        "Put one gap between rows of the same kind.",
    ),
    "balance": Criterion(
        "layout", "imbalance", (65, 50, 35, 20),
        ("all at one end", "half empty", "lopsided", "leans a little", "balanced"),
        "Centre the content, or spread it over the card's height.",
    ),
    "visible-text": Criterion(
        "usability", "visible_text", (50, 90, 98, 100),
        ("blank, or mostly lost", "passages are lost", "words are lost", "letters are lost", "all of it shows"),
        "Make all of the text show: give it room, and uncover it.", blocking=True,
    ),
    "body-text": Criterion(
        "usability", "typical_text", (6, 8, 10, 12),
        ("unreadable on a phone", "needs zooming", "a strain", "readable", "easy on a phone"),
        "Make the main text larger.",
    ),
    "small-print": Criterion(
        "usability", "smallest_text", (4.5, 6, 7.5, 9),
        ("specks on a phone", "unreadable", "a strain", "small but readable", "readable on a phone"),
        "Make the smallest text larger, or drop it.",
    ),
    "safe-zone": Criterion(
        "usability", "unsafe_text", (25, 10, 2, 0),
        ("much may be hidden", "a passage may be hidden", "words may be hidden", "grazes the zone", "clear"),
        "Move the text out of the strips that the platform crops or covers.",
    ),
    "contrast": Criterion(
        "accessibility", "contrast", (2, 3, 3.75, 4.5),
        ("barely there", "below WCAG AA", "AA for large text only", "nearly AA", "AA at any size"),
        "Darken or lighten the text, or put a panel behind it.", blocking=True,
    ),
    "alt-text": Criterion(
        "accessibility", "alt_words", (1, 3, 5, 8),
        ("none", "a label", "a phrase", "a short description", "a full description"),
        'Say what the card shows and says, in the slide\'s `alt` or in <meta name="card-alt">.',
    ),
    "word-count": Criterion(
        "content", "words", (120, 80, 60, 40),
        ("a wall of text", "a page", "wordy", "a little long", "read at a glance"),
        "Cut words, or split the card into slides.",
    ),
    "hierarchy": Criterion(
        "content", "lead_ratio", (1.05, 1.2, 1.4, 1.6),
        ("all one level", "barely a heading", "a weak heading", "a clear heading", "a strong heading"),
        "Set one heading well above the size of the rest.",
    ),
    "file-weight": Criterion(
        "performance", "kilobytes", (5000, 2000, 1000, 500),
        ("too heavy for many platforms", "heavy", "slow on mobile data", "moderate", "light"),
        "Use JPEG or WebP for photographs, and drop noise and grain.",
    ),
    "asset-count": Criterion(
        "performance", "assets", (40, 20, 12, 6),
        ("a whole site", "very many", "many", "several", "few"),
        "Load fewer stylesheets, scripts and pictures.",
    ),
    "console-errors": Criterion(
        "code_quality", "console_errors", (4, 2, 1, 0),
        ("broken", "several errors", "two errors", "one error", "a clean console"),
        "Fix the errors that the page's scripts throw or log.", blocking=True,
    ),
    "defects": Criterion(
        "code_quality", "failed_checks", (3, 2, 1, 0),
        ("broken throughout", "three kinds of fault", "two kinds of fault", "one kind of fault", "no fault"),
        "Clear the gate's findings.", blocking=True,
    ),
    "palette": Criterion(
        "brand", "stray_colours", (6, 3, 1, 0),
        ("off brand", "many strays", "a few strays", "one stray", "on brand"),
        "Replace each stray colour with its nearest brand colour.",
    ),
    "font-count": Criterion(
        "consistency", "fonts", (5, 4, 3, 2),
        ("a ransom note", "a jumble", "mixed", "one font too many", "one font, or a pair"),
        "Keep to one font for headings and one for text.",
    ),
    "type-scale": Criterion(
        "consistency", "text_sizes", (10, 8, 6, 5),
        ("no scale", "a jumble of sizes", "many sizes", "one size too many", "a clear scale"),
        "Merge text sizes that are nearly the same.",
    ),
    "sameness": Criterion(
        "consistency", "odd_traits", (3, 2, 1, 0),
        ("from another post", "mostly unlike", "partly unlike", "one difference", "like the other slides"),
        "Give this slide the fonts, small print and footer position of the others.",
    ),
    "approved-look": Criterion(
        "consistency", "baseline_difference", (10, 3, 0.5, 0),
        ("another look", "much changed", "visibly changed", "slightly changed", "as approved"),
        "Undo the change, or approve the new look.",
    ),
    "settled-frame": Criterion(
        "motion_and_states", "unsettled", (50, 25, 1, 0),
        ("most text never rests", "much text never rests", "some text never rests", "had to be stopped", "at rest"),
        "Let animations end, and have scripts stop their timers once they have drawn.",
    ),
    "steps": Criterion(
        "motion_and_states", "steps_done", (25, 50, 75, 100),
        ("stuck at the start", "stuck early", "stuck midway", "nearly there", "every state is reached"),
        "Correct the first step that was not done.",
    ),
}
# fmt: on
