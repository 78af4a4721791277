"""Counts the defects caught and the good cards rejected, on a folder with cards/*.html and labels.csv."""

import argparse
import csv
import tempfile
from collections import Counter
from pathlib import Path

from cardgate import api


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "labelled")
    parser.add_argument("--bare", action="store_true", help="judge the screenshots alone, as if from another tool")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cards = api.render(options.folder.resolve() / "cards", project=scratch).cards
        results = {Path(card.source).name: card for card in cards}
        if options.bare:
            images = {name: str(Path(scratch, "out", card.image)) for name, card in results.items() if card.image}
            judged = {card.id: card for card in api.check(*images.values(), project=scratch).cards}
            results = {name: judged[image] for name, image in images.items()}
    counts = Counter()
    with (options.folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        for label in csv.DictReader(file):
            verdict = results[label["file"]].verdict
            counts["good" if label["expected"] == "pass" else label["kind"] if options.bare else "broken", verdict] += 1
            if verdict != label["expected"] and not options.bare:
                print(f"{label['file']}: {verdict} ({label['note']})")
    for (kind, verdict), count in sorted(counts.items()):
        print(f"{kind}, {verdict}: {count}")


if __name__ == "__main__":
    main()
