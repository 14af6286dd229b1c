# Declares the page model: the fitted networks that find a page's main content, its kind, its title, authors and date.
#
# Each network has one hidden layer. Its inputs are measures, which are numbers such as a block's share of links, and
# words, which are present or not. A word is the first eight bytes of a name, and its WordGroup says where it was found.
# concepts/page_model.py loads the weights, and training/page_model fits them.

cpdef enum NetworkName:
    REGION_NETWORK  # scores each region by itself (region_scores.pyx)
    CONTEXT_NETWORK  # scores the likely blocks again, knowing the scores around them (context_scores.pyx)
    KIND_NETWORK  # this and the next three are used in kernels/metadata
    TITLE_NETWORK
    AUTHOR_NETWORK
    DATE_NETWORK


cpdef enum WordGroup:
    FLAG_WORD  # a fact that the code names, such as "prefix"
    HINT_WORD  # the name of a hint of the element itself (words.pyx)
    INNER_HINT_WORD  # the same for an inline element inside it
    OUTER_HINT_WORD  # the same for an element around it
    CLASS_WORD  # from a class, an id, a role, an itemprop or a rel
    INNER_CLASS_WORD
    INNER_TAG_WORD
    LINK_WORD  # from the path of a URL
    TEXT_WORD
    FIRST_SIGN_WORD  # the kind of a text's first character
    LAST_SIGN_WORD
    PRECEDING_WORD  # from the text just before
    FOLLOWING_WORD
    TYPE_WORD  # from a schema.org type or `og:type`
    NAME_WORD  # from the name of a `meta` element or of a JSON-LD key
    AGREEING_WORD  # another kind of source that has the same value


cdef enum:
    NETWORKS = 6
    NEURONS = 32
    OUTPUTS = 16
    MOST_HINTS = 64


cdef struct WordTable:  # a cuckoo hash table that gives words a number from 1 to 65535; see word_table.pyx
    uint64_t* slots  # the high 48 bits of a word's key and its number, or 0
    uint32_t mask  # the number of slots, less one


cdef struct Network:
    float* rows  # NEURONS weights each: the bias, a row for each measure, and a row for each word
    int measure_count
    WordTable words  # gives the row of each word
    float output_bias[<int>OUTPUTS]
    float output_rows[<int>NEURONS][<int>OUTPUTS]
    PyObject* examples  # NULL, or a list to which the inputs of each use are appended, for fitting


cdef struct ModelWeights:
    Network networks[<int>NETWORKS]
    WordTable hint_words  # gives the number of each word's hint, plus one
    WordTable given_names
    uint64_t hint_names[<int>MOST_HINTS]  # as words
    uint64_t tag_hints[256]  # for each tag, a bit for each hint that it gives
    Lexicon* lexicons  # by ModelLexicon


cpdef enum ModelLexicon:
    MONTH_LEXICON  # the names of the months in many languages
    DATE_WORD_LEXICON
    BYLINE_LEXICON  # gives a BylineWord
