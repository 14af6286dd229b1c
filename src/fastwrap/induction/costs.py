"""Lists the features that make up a rule's cost. The dearer a rule, the likelier it is to be wrong on another page.

The numbers here are priors. The weights in use are fitted from them, so a changed prior has no effect until
`python -m training.scorers` is run (see base/scorer.py). A feature with a plural name, such as `child_steps`, is a
count, one that starts with `share_of` is from 0 to 1, and most others are true or false. To see where a feature is
measured, search for its name. The parent instance is the page or the record that a rule looks in, and the studio is the
point-and-click editor.
"""

from fastwrap.base.scorer import LARGE, MEDIUM, SMALL, TINY, Scorer

# A selector that only narrows or anchors another counts with this share of its cost.
SUPPORTING_SHARE = 0.4

_OF_AN_ELEMENT = {
    "by_id": MEDIUM,  # #price
    "by_class": MEDIUM,  # span.price
    "by_part_of_name": SMALL,  # span[class*='Price_root']
    "name_mentions_field": -SMALL,
    "name_is_for_layout": MEDIUM,  # col-6
    "name_ends_in_digit": SMALL,
    "name_has_number": MEDIUM,  # card_75
    "name_is_short": SMALL,
    "name_is_generated": LARGE,  # css-1x2k9
    "name_is_page_data": LARGE,  # #chocolate-cake
    "by_attribute": MEDIUM,
    "attribute_is_semantic": -SMALL,  # itemprop
    "attribute_is_generic": MEDIUM,  # type, role
    "attribute_is_for_looks": MEDIUM,  # width
    "attribute_is_a_colour": MEDIUM,
    "by_link_prefix": SMALL,  # a[href^='/author/']
    "by_tag": MEDIUM,
    "tag_is_common": MEDIUM,  # such as span, as opposed to h1 or time
    "tag_is_common_in_a_record": SMALL,
    "tag_is_a_subheading": SMALL,
    "tag_is_h1": -SMALL,
    "h1_for_a_title": -SMALL,
    "itself": SMALL,  # the parent instance is the value
}
_OF_A_PATH = {
    "after_heading": MEDIUM,  # h2 + ul
    "heading_is_not_adjacent": TINY,  # h2 ~ ul
    "below_anchor": SMALL,  # .product .price
    "anchor_height": TINY,
    "any_below_anchor": TINY,  # .product span
    "child_steps": SMALL,  # .product > div > span
    "by_column_position": SMALL,  # td:nth-of-type(2)
    "by_position": MEDIUM,
    "position_is_not_first": MEDIUM,
    "by_all_positions": MEDIUM,
    "path_from_record": MEDIUM,
    "path_from_root": LARGE,
    "by_link_text": MEDIUM,  # the studio's link to the next page
    "by_column_name": MEDIUM,  # Elog's `subcell`, which finds a table's cell by its column's header
}
_OF_A_TARGET = {
    "takes_leaf": TINY,  # ::text
    "takes_leaf_of_an_element": SMALL,  # that has no other text
    "takes_any_leaf": MEDIUM,  # of the parent instance, with no selector
    "takes_list_for_item": MEDIUM,  # the example's list happens to have one item
    "takes_inside_of_item": SMALL,
    "takes_box_for_paragraphs": MEDIUM,  # a list takes the div around the example's one p
    "takes_paragraph_for_box": MEDIUM,  # a single value takes the one p in a div
    "takes_words_around_typed_value": LARGE,  # the type reads the first number, which may be another elsewhere
    "takes_attribute": SMALL,
    "attribute_is_a_description": SMALL,  # alt, title
    "attribute_is_unusual": MEDIUM,
}
_OF_A_LABEL = {
    "by_label": MEDIUM,
    "label_is_marked": -SMALL,
    "leaves_after_label": SMALL,
    "siblings_after_label": SMALL,
    "by_text_before": MEDIUM,  # the label shares its element with other text
    "all_after_label_for_one": SMALL,  # every later sibling in the label's row
    "all_after_label_for_list": -TINY,
    "all_after_label_beyond_row": LARGE,
    "goes_below_value": SMALL,
    "steps_below_value": TINY,
    # These also apply to the words in a regex.
    "words_lack_colon": SMALL,
    "words_lack_colon_on_only_page": SMALL,  # no second page shows that the words are a label
    "words_are_missing_elsewhere": LARGE,  # times the share of the pages that lack them
    "words_hold_a_number": MEDIUM,
    "words_are_many": TINY,
    "words_hold_an_example": LARGE,
}
_OF_JSON = {
    "from_item": MEDIUM,
    "property_fits_field": -SMALL,
    "property_is_another": SMALL,
    "property_depth": TINY,
    "property_is_inner_name": TINY,  # author.name
    "item_is_of_the_site": MEDIUM,
    "from_script": LARGE,
    "json_members": TINY,
    "json_item_by_type": TINY,
    "json_all_items": SMALL,
    "json_item_by_position": SMALL,
    "json_item_is_not_first": MEDIUM,
}
_OF_A_REGEX = {
    "by_regex": SMALL,
    "regex_ignores_element": MEDIUM,  # it searches all of the parent, though an element holds the value
    "regex_ignores_element_of_record": MEDIUM,
    "by_labelled_line": SMALL,
    "context_tokens": TINY,  # a context is the literal text that the regex wants beside the value
    "context_has_no_words": SMALL,
    "context_is_a_space": MEDIUM,  # which cuts a value of two words
    "context_reaches_line_edge": -TINY,
    "between_contexts": SMALL,
    "after_last_context": MEDIUM,
    "by_form": MEDIUM,  # a form is the shape of the value itself, such as \d+\.\d+
    "form_is_one_number": -SMALL,  # a number keeps its form more surely than its context
    "form_keeps_words": TINY,
    "form_spells_a_name": LARGE,  # as `anna\d+` and `\d+ March` do
    "form_is_any_word": TINY,
    "form_is_any_plain_word": MEDIUM,
    "form_has_no_context": SMALL,
    "form_has_open_sides": SMALL,  # for each side on which there is text that the regex does not mention
    "form_has_right_context": TINY,
    "between_separators": SMALL,
    "separator_kinds": SMALL,  # such as a comma and a slash
}
_OF_A_COMPOSITION = {
    "by_split": SMALL,  # an element's children, cut at each child of one kind
    "by_run": SMALL,  # consecutive siblings, from one of a kind to another
    "run_beside_kind": SMALL,  # the sibling before or after the run must be of a certain kind
    "run_beside_text": MEDIUM,  # or have a certain text
    "by_join": SMALL,
    "join_names_its_parts": TINY,  # and not what it leaves out
    "join_takes_leaves": SMALL,
    "join_exclusions": TINY,
    "by_respelling": SMALL,  # replaces characters, as from 1.299,50 to 1299.50
    "replacements": SMALL,
}
_OF_A_CONDITION = {
    "by_range": MEDIUM,  # takes matches by their positions, such as the second to the fourth
    "range_among": TINY,  # times the number of matches
    "range_count_varies": SMALL,
    "range_offset": TINY,
    "range_from_end": SMALL,
    "range_of_fixed_length": MEDIUM,
    "range_closes_open_list": LARGE,  # it has a fixed end, though the example says that more values may follow
    "must_contain": MEDIUM,
    "must_not_contain": MEDIUM,
    "must_not_contain_text": LARGE,
    "by_exclusion": TINY,  # :not(.ad)
    "excluded_ancestor_height": TINY,
    "is_present_rule": SMALL,  # the studio's field has it already
}
_OF_A_FIELDS_RESULTS = {
    "gives_nearly_the_text": LARGE,  # for each value that resembles the example's, but is not the same
    "is_first_of_equal_values": SMALL,
    "is_first_of_different_values": MEDIUM,
    "further_values": SMALL,
    "gives_empty_values": MEDIUM,
    "values_before_examples": MEDIUM,
    "gives_unlike_values": MEDIUM,
    "share_of_unlike_values": LARGE,
    "share_of_like_values_missed": LARGE,
    "empty_where_unlabelled": LARGE,
    "is_empty_in_some_record": MEDIUM,  # a moderator's name may have a class of its own
    "several_where_unlabelled": MEDIUM,
    "same_on_all_pages": LARGE,
    "unlike_where_unlabelled": LARGE,  # a place, say, where the examples are dates
    "gives_unseen_text": LARGE,  # hidden, or in an input or a textarea
}
_OF_RECORDS = {
    "record_height": TINY,  # levels between the record and the likeliest element around the example
    "record_starts_earlier": SMALL,
    "record_starts_by_content": MEDIUM,  # tr:has(.user)
    "records_are_lines": TINY,
    "lines_are_not_preformatted": MEDIUM,
    "records_of_two_kinds": SMALL,
    "record_must_contain": SMALL,
    "record_has_no_heading_cell": SMALL,
    "record_must_not_contain_text": MEDIUM,
    "skips_first_records": MEDIUM,
    "skipped_records": TINY,
    "first_strays": LARGE,  # instances before or between the examples; only the first few count
    "strays": TINY,  # the same instances, with many more counted
    "missed_examples": LARGE,
    "share_of_examples_missed": LARGE,
    "has_fewer_good_records": MEDIUM,  # than the best rival
    "share_of_good_records_lost": LARGE,
}

rule_cost = Scorer(
    "rule_cost",
    _OF_AN_ELEMENT
    | _OF_A_PATH
    | _OF_A_TARGET
    | _OF_A_LABEL
    | _OF_JSON
    | _OF_A_REGEX
    | _OF_A_COMPOSITION
    | _OF_A_CONDITION
    | _OF_A_FIELDS_RESULTS
    | _OF_RECORDS,
    is_cost=True,
)
