"""Learns a wrapper from examples. It proposes rules around each example value, runs them, and keeps the cheapest.

`search` goes through the examples' keys. For a key that holds records it calls `record_search`, and for any other
`field_search`. The modules named `*_rules` propose rules, `evaluator` runs them, and the judges compare the results
with the examples. `costs` lists all that makes one rule dearer than another.
"""
