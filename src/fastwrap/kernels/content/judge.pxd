# What `maintext` judges a page's regions by. concepts/main_content.py has the words and the weights.

cpdef enum Measure:  # of a region; its prose is the text outside links, less a short line's worth for each block
    LOG_SIZE, LINKED_SHARE, STOP_DENSITY, LOG_LINKS, LOG_BLOCKS, LOG_BLOCK_SIZE, REPEATED_SHARE, HEADING_SHARE
    PROSE_DENSITY, SHARE_OF_TEXT, SHARE_OF_PROSE, TEXT_BEFORE_IT, PROSE_BEFORE_IT, PROSE_AFTER_IT
    SHARE_OF_PARENT_TEXT, SHARE_OF_PARENT_PROSE, PARENT_LINKED_SHARE, DIRECT_PROSE, PARENT_DIRECT_PROSE
    LOG_TWINS, HAS_TITLE, IS_BEFORE_TITLE, IS_INNERMOST, LOG_ALL_PROSE


cdef enum:
    MEASURES = 24
    NEURONS = 32
    MOST_HINTS = 64
    HINT_SLOTS = 2048


cdef struct Judgement:
    uint64_t words[<int>HINT_SLOTS]  # a hash table of their first eight letters
    uint8_t word_hints[<int>HINT_SLOTS]
    uint64_t tag_hints[256]
    float bias[<int>NEURONS]
    float handed_down[<int>NEURONS]  # the weights of the vote that counts for all that is in a region
    float own[<int>NEURONS]  # and of the one that counts for itself alone
    float by_measure[<int>MEASURES][<int>NEURONS]
    float by_hint[<int>MOST_HINTS][<int>NEURONS]
