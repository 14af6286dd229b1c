"""How much of each region of a page is in the page's known main text."""

from collections import defaultdict

import numpy as np

from testbed.metrics import words_of

_RUN = 4  # words in a row that show a text to be in the known one


def shares_in(known, texts):
    """`texts` are the words of each region."""
    wanted, page = words_of(known), tuple(word for text in texts for word in text)
    runs = {wanted[index : index + _RUN] for index in range(len(wanted))}
    lines = {*map(words_of, known.splitlines())}
    covered = np.zeros(len(page) + _RUN)
    for index in range(len(page)):
        if page[index : index + _RUN] in runs:
            covered[index : index + _RUN] = 1
    shares, copies, start = np.zeros(len(texts)), defaultdict(list), 0
    for number, text in enumerate(texts):
        if text:
            shares[number] = covered[start : start + len(text)].mean() or 0.5 * (text in lines)
            copies[text].append(number)
            start += len(text)
    spelled = f" {' '.join(wanted)} "
    for text, numbers in copies.items():  # what the known text has once is shared among its copies
        if len(numbers) > 1 and (total := shares[numbers].sum()):
            shares[numbers] *= min(1, max(1, spelled.count(f" {' '.join(text)} ")) / total)
    return shares
