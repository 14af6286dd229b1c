# Declares the word lists and the locales by which numbers and dates are read.
#
# Python fills them in from Unicode's CLDR, as part of a plan (a compiled wrapper). lexicon.pyx searches the word lists.

cdef struct Lexicon:
    Names entries  # the phrases, and their prefixes
    Ints values  # for each entry


cdef struct Locale:
    int32_t decimal, group  # the two marks, as code points
    int32_t inner_group_size  # digits between two group marks; 2 in India, as in 1,50,000
    int32_t date_order  # a DateOrder
    int32_t source  # a LocaleSource
    int32_t has_trailing_minus  # a negative number may be written 500-
    int32_t has_triangle_minus  # accounts write a loss as ▲500
    int32_t first_foreign_year, last_foreign_year  # these are years of another calendar that is in use there
    int32_t calendar_offset  # what makes such a year Gregorian; 0 if the months differ too
    # Indexes of lexicons. A magnitude is a word such as "million", and a leading one stands before the digits.
    # A counted word is one such as "views", and a date word one such as "of".
    int32_t currencies, magnitudes, leading_magnitudes, counted_words, months, date_words
    int32_t type_words  # a lexicon for the type being read: currency codes, clock words, or units of durations
