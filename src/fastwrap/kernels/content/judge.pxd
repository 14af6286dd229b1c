# Declares the inputs and the weights of the small neural network by which `maintext` finds a page's main content.
#
# The network judges regions, which are nested blocks of text (regions.pyx). Its inputs are a region's measures, which
# are numbers that votes.pyx computes, and its hints, which are bits for tags and class names (hints.pyx). Its two
# outputs are called votes. concepts/main_content.py loads the words and the weights.

# Prose is the text outside links, less a short line's worth for each block. Stops are full stops and commas.
# Twins are regions with the same parent, tag and start of a class. The title is an `h1`.
cpdef enum Measure:
    LOG_SIZE, LINKED_SHARE, STOP_DENSITY, LOG_LINKS, LOG_BLOCKS, LOG_BLOCK_SIZE, REPEATED_SHARE, HEADING_SHARE
    PROSE_DENSITY, SHARE_OF_TEXT, SHARE_OF_PROSE, TEXT_BEFORE_IT, PROSE_BEFORE_IT, PROSE_AFTER_IT
    SHARE_OF_PARENT_TEXT, SHARE_OF_PARENT_PROSE, PARENT_LINKED_SHARE, DIRECT_PROSE, PARENT_DIRECT_PROSE
    LOG_TWINS, HAS_TITLE, IS_BEFORE_TITLE, IS_INNERMOST, LOG_ALL_PROSE


cdef enum:
    MEASURES = 24  # the number of members of Measure
    NEURONS = 32  # in the one hidden layer
    MOST_HINTS = 64
    HINT_SLOTS = 2048


cdef struct Judgement:
    uint64_t words[<int>HINT_SLOTS]  # a hash table of the first eight letters of each hint word; 0 is empty
    uint8_t word_hints[<int>HINT_SLOTS]  # the number of the hint that the word in each slot gives
    uint64_t tag_hints[256]  # for each tag, a bit for each hint that it gives
    float bias[<int>NEURONS]
    float handed_down[<int>NEURONS]  # the weights of the vote that counts for all that is in a region
    float own[<int>NEURONS]  # the weights of the vote that counts only for the region's own text
    float by_measure[<int>MEASURES][<int>NEURONS]
    float by_hint[<int>MOST_HINTS][<int>NEURONS]
