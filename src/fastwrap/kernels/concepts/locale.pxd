# Word lists and locales, as a plan holds them.

cdef struct Lexicon:
    Names entries  # the phrases, and their prefixes
    Ints values  # for each entry


cdef struct Locale:
    int32_t decimal, group  # the two marks, as code points
    int32_t inner_group_size  # 2 in India
    int32_t date_order
    int32_t source  # a LocaleSource
    int32_t has_trailing_minus
    int32_t has_triangle_minus  # accounts write a loss as ▲500
    int32_t first_foreign_year, last_foreign_year  # these are years of another calendar that is in use there
    int32_t calendar_offset  # what makes such a year Gregorian; 0 if the months differ too
    int32_t currencies, magnitudes, leading_magnitudes, counted_words, months, date_words  # lexicons
    int32_t type_words  # another: the codes of currencies, the words of a clock, or the units of durations
