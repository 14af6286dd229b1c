# The limits of one page, as the kernels see them.

cdef enum:
    INSTALMENT = 1 << 23  # steps between two looks for Ctrl-C


cdef struct Allowance:
    int64_t page_bytes
    int64_t depth
    int64_t attributes
    int64_t instances
    int64_t work
    int64_t work_left  # of the present instalment
    int64_t work_in_reserve


cdef int allow(Allowance* allowance, limits) except -1:
    allowance.page_bytes, allowance.depth, allowance.attributes, allowance.instances, allowance.work = limits
    allowance.work_left = min(allowance.work, <int64_t>INSTALMENT)
    allowance.work_in_reserve = allowance.work - allowance.work_left
    return 0


cdef int exceed(const char* name, int64_t limit) except -1 with gil:
    raise over_limit(name.decode(), limit)


cdef int refuse(const char* reason) except -1 with gil:
    raise PageError(reason.decode())


cdef int unknown_kind(const char* what, int kind) except -1 with gil:
    raise AssertionError(f"the kernels know no {what.decode()} of kind {kind}")


cdef int draw_instalment(Allowance* allowance) except -1 with gil:
    cdef int64_t left = allowance.work_in_reserve + allowance.work_left
    if left < 0:
        exceed("work", allowance.work)
    allowance.work_left = min(left, <int64_t>INSTALMENT)
    allowance.work_in_reserve = left - allowance.work_left
    return PyErr_CheckSignals()


cdef inline int spend(Allowance* allowance, int64_t steps) except -1 nogil:
    """Charge work. A step is a few nanoseconds: a node visited, or some bytes read."""
    allowance.work_left -= steps
    if unlikely(allowance.work_left < 0):
        draw_instalment(allowance)
    return 0
