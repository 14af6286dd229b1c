"""From a pile of pages to a wrapper for each template, with no labels.

`sorting` finds the templates. `columns` finds what varies among a template's pages or records, `records` finds the
records, `naming` says what each column is, and `drafting` has the learner write the rules. `matches` adds the @match.
"""
