# Decides when to try a shortcut that passes over a record or a page, since a try that fails is time lost.
#
# Each kind of shortcut has a credit. It rises with every record or page that could be passed over, and falls with every
# try that fails. The credit only affects speed: results are the same with any.

cdef enum:
    MOST_CREDIT = 32  # failed tries


cdef bint MAY_SKIP = environ.get("FASTWRAP_NO_SKIPPING", "") in ("", "0")


cdef inline void add_credit(int64_t* credit, int64_t tries) noexcept nogil:
    credit[0] = max(0, min(credit[0] + tries, <int64_t>MOST_CREDIT))


def allow_skipping(bint is_allowed):
    """Switch the shortcuts on or off in this process, in order to compare the results."""
    global MAY_SKIP
    MAY_SKIP = is_allowed


def is_skipping_allowed():
    return MAY_SKIP
