# The limits of one page, as the kernels see them.

cdef struct Allowance:
    int64_t depth
    int64_t attributes
    int64_t instances
    int64_t work
    int64_t work_left


cdef int allow(Allowance* allowance, limits) except -1:
    _, allowance.depth, allowance.attributes, allowance.instances, allowance.work = limits
    allowance.work_left = allowance.work
    return 0


cdef int exceed(const char* name, int64_t limit) except -1 with gil:
    raise over_limit(name.decode(), limit)


cdef int refuse(const char* reason) except -1 with gil:
    raise PageError(reason.decode())


cdef inline int spend(Allowance* allowance, int64_t steps) except -1 nogil:
    """Charge work. A step is a few nanoseconds: a node visited, or some bytes read."""
    allowance.work_left -= steps
    if unlikely(allowance.work_left < 0):
        exceed("work", allowance.work)
    return 0
