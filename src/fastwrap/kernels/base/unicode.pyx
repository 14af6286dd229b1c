# Classifies Unicode code points as letters, digits and apostrophes, for the code that reads words and numbers.

cdef extern from "Python.h" nogil:  # these only read tables
    bint is_unicode_letter "Py_UNICODE_ISALPHA"(uint32_t code)
    bint is_unicode_lower "Py_UNICODE_ISLOWER"(uint32_t code)
    bint is_unicode_space "Py_UNICODE_ISSPACE"(uint32_t code)
    uint32_t unicode_lower "Py_UNICODE_TOLOWER"(uint32_t code)
    int digit_value "Py_UNICODE_TODECIMAL"(uint32_t code)


cdef inline bint is_word_letter(uint32_t code) noexcept nogil:
    """Return whether `code` is a letter of a script that puts spaces between words.

    In other scripts, a word may start anywhere.
    """
    if code < 128:
        return is_letter(code)
    if 0x0E00 <= code <= 0x0EFF or 0x2E80 <= code <= 0x9FFF:  # Thai and Lao; Chinese and Japanese
        return False
    # Combining accents count too, and so do the vowel signs of the Indic scripts from Devanagari to Sinhala.
    return is_unicode_letter(code) or 0x300 <= code <= 0x36F or 0x900 <= code <= 0xDFF and digit_value(code) < 0


cdef inline int digit_of(uint32_t code) noexcept nogil:
    """Return the value of a decimal digit of any script, or -1 for another character."""
    return digit_value(code) if code >= 128 else <int>code - c'0' if is_digit(code) else -1


cdef inline bint is_apostrophe(uint32_t code) noexcept nogil:
    return code in (0x27, 0x60, 0xB4, 0x2BC, 0x2018, 0x2019)  # ' and `, acute accent, modifier apostrophe, curly quotes
