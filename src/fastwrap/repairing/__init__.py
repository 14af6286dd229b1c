"""Mends a wrapper after a redesign, with no labels.

`views` describes any values on a page, and `groups` and `witnesses` propose some. `portraits` says what a field's
values were like, and `likeness` which proposal is most like that. `repairer` has the learner find rules for it, and
`grafting` adds them.
"""
