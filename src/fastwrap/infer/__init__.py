"""Finds the instances of a domain model, such as products, on sites that were never seen, by Labský's method Ex.

A model has entities (a lamp) with attributes (its price), and for each attribute some evidence (the label "Price").
A page becomes a `document`. Its `candidates` are phrases with the evidence for them, which `combination` turns into
odds. `parsing` groups them into instances, and `pages` makes the record. `training` adds what samples show, and `sites`
what a site's pages share.

A subject is an entity that a whole page is about, such as a recipe. `subjects` decides by a page's `signs` whether it
has one, and `subject_values` pools the candidates with the page's `statements` (its metadata) and its `blocks` (its
lists). `cards` finds the instances of a listing. `self_labelling` makes samples from the pages' own metadata.
From these, `subject_proposals` and `subject_training` learn.
"""
