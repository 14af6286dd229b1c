import os
import random

import pytest

import fastwrap
from testbed.random_programs import random_page, random_wrapper

from ..oracles.evaluator import Evaluator

PROGRAMS_PER_SEED = int(os.environ.get("FASTWRAP_TEST_EFFORT", "1")) * 100


def has_values(result):
    if isinstance(result, dict):
        return any(map(has_values, result.values()))
    return any(map(has_values, result)) if isinstance(result, list) else bool(result)


@pytest.mark.parametrize("seed", range(10))
def test_kernels_agree_with_the_plain_evaluator(seed):
    rng = random.Random(seed)
    fruitful = 0
    for _ in range(PROGRAMS_PER_SEED):
        text = random_wrapper(rng)
        try:
            wrapper = fastwrap.compile(text)
        except fastwrap.WrapperError as error:
            refusal = str(error)
            assert "nothing would be written" in refusal or "has no leaves" in refusal, text
            continue
        for html in [random_page(rng) for _ in range(3)]:
            expected = Evaluator(text, html).extract()
            assert wrapper.extract(html) == expected, f"{text}\n{html!r}"
            fruitful += has_values(expected)
    assert fruitful > PROGRAMS_PER_SEED / 2
