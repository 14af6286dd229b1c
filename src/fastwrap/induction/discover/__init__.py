"""Turns a pile of pages into a wrapper for each of their templates, with no labels.

`sorting` groups the pages by template. For each template, `main_list` finds its list of records, `column_finder` finds
the values that vary among its pages or records, and `column_worth` ranks them. `field_drafts` then has the learner
write their rules, and `drafting` chooses among the fields. `stability` checks them on further pages, `draft_text`
writes the wrapper, and `matches` adds the @match lines.
"""
