"""Collects people's names in many languages from the package Faker (MIT), to help in finding bylines."""

import pkgutil
from collections import Counter
from functools import cache
from importlib import import_module

import faker.providers.person

from testbed.metrics import words_of

_MOST_OF_A_LANGUAGE = 1200
_LEAST_SITES_OF_A_WORD = 6  # a name that is in lower case on so many sites is mostly a plain word, as "will" is


@cache
def _names_in_faker(attribute):
    names = set()
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = import_module(f"faker.providers.person.{locale.name}").Provider
        listed = getattr(provider, attribute, ())
        listed = [] if isinstance(listed, property) else list(dict.fromkeys(listed))
        if len(listed) <= _MOST_OF_A_LANGUAGE or locale.name in ("en_US", "de_DE", "fr_FR", "es_ES"):
            names.update(name.lower() for name in listed if name.isascii() and name.isalpha() and len(name) > 2)
    return names


def given_names(pages):
    """Return the first eight letters of each name, as the kernels compare them."""
    sites = Counter()
    for page in pages:
        words = page.labels.get("text", [""])[0].split()
        sites.update({*words_of(" ".join(word for word in words if word.islower()))})
    names = {name[:8] for name in _names_in_faker("first_names") if sites[name] < _LEAST_SITES_OF_A_WORD}
    return " ".join(sorted(names))
