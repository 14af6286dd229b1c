"""Generates JSON documents with awkward keys and values."""

KEYS = ["a", "b", "c", "é", "@type"]
SCALARS = [None, True, False, 0, 1, -2, 1.5, 10**17, 1e-7, "", "a", "ab", "é", 'q"\\/\n', "[{'", "\U0001f600"]


def random_document(rng, depth=0):
    kind = rng.random() if depth else rng.random() * 0.6
    if kind < 0.35 and depth < 4:
        return {key: random_document(rng, depth + 1) for key in rng.sample(KEYS, rng.randrange(6))}
    if kind < 0.6 and depth < 4:
        return [random_document(rng, depth + 1) for _ in range(rng.randrange(5))]
    return rng.choice(SCALARS)
