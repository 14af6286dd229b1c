"""Ex: instances of a domain model on pages that were never seen.

A page becomes a `document`. Its `candidates` are phrases with the evidence for them, which `combination` turns into
odds. `parsing` groups them into instances. `training` adds what samples show, and `sites` what a site's pages share.

For what a whole page is about, `subjects` decides whether it has one, and `subject_values` pools the candidates with
the page's `statements` and its `blocks`.
"""
