"""Ex: instances of a domain model on pages that were never seen.

A page becomes a `document`. Its `candidates` are phrases with the evidence for them, which `combination` turns into
odds. `parsing` groups them into instances. `training` adds what samples show, and `sites` what a site's pages share.
"""
