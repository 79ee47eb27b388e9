"""Precision and recall of the fix recogniser on commit messages that people labelled.

    python benchmarks/fix_messages.py stas_labeling2.csv

The file is data/train/stas_labeling2.csv of github.com/evidencebp/commit-classification at e7b8f55.
Our rules were tuned on its first, third, fifth... rows. Only the totals of the others were seen, and they
decided between three versions of one list of words.
"""

import csv
import re
import sys
from pathlib import Path

from sdp_hook.history.fixes import is_fix


def restored(flattened: str) -> str:
    """The set holds mailed patches, with each line break turned into a hyphen."""
    subject, _, body = re.sub(r"^\[PATCH [^]]*\] *", "", flattened).partition("--")
    return f"{subject.replace('- ', ' ')}\n\n{body}"


def says_fix_or_bug(message: str) -> bool:
    return re.search(r"(?i)\b(?:fix|bug)", message.partition("\n")[0]) is not None


def main() -> None:
    with Path(sys.argv[1]).open(encoding="latin-1", newline="") as file:
        rows = [(restored(row["message"]), row["original_label"] == "c") for row in csv.DictReader(file)]
    for half, part in (("tuning half", rows[0::2]), ("held-out half", rows[1::2]), ("all", rows)):
        for rule in (is_fix, says_fix_or_bug):
            called = [label for message, label in part if rule(message)]
            precision, recall = sum(called) / len(called), sum(called) / sum(label for _, label in part)
            print(f"{half} ({len(part)}), {rule.__name__}: precision {precision:.3f}, recall {recall:.3f}")


if __name__ == "__main__":
    main()
