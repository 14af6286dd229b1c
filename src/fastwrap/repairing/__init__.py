"""Repairs a wrapper after a site's redesign.

`field_profiles` describes each field's values on the old pages. `candidates` lists what could be its values on a new
page, and `likeness` ranks those. `repairer` has the learner write rules for the best, and `grafting` adds the rules.
"""
