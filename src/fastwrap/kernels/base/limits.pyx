# Enforces the limits on one page, which fastwrap/base/limits.py defines, and raises errors from code without the GIL.
#
# Work is counted in steps. The allowed steps are handed out in instalments, so that `spend` is only a subtraction and a
# test, and Ctrl-C is looked for whenever an instalment runs out.

cdef enum:
    INSTALMENT = 1 << 23  # steps between two looks for Ctrl-C


cdef struct Budget:
    int64_t page_bytes  # this and the next four are the fields of `Limits`
    int64_t depth
    int64_t attributes
    int64_t instances
    int64_t work
    int64_t work_left  # steps left in the present instalment
    int64_t work_in_reserve  # steps left for later instalments


cdef int allow(Budget* budget, limits) except -1:
    """Fill the budget for a new page from a `Limits` tuple."""
    budget.page_bytes, budget.depth, budget.attributes, budget.instances, budget.work = limits
    budget.work_left = min(budget.work, <int64_t>INSTALMENT)
    budget.work_in_reserve = budget.work - budget.work_left
    return 0


cdef int exceed(const char* name, int64_t limit) except -1 with gil:
    """Raise the error that says that the page has passed the limit called `name`."""
    raise over_limit(name.decode(), limit)


cdef int refuse(const char* reason) except -1 with gil:
    raise PageError(reason.decode())


cdef int unknown_kind(const char* what, int kind) except -1 with gil:
    raise AssertionError(f"the kernels know no {what.decode()} of kind {kind}")


cdef int draw_instalment(Budget* budget) except -1 with gil:
    """Refill `work_left` from the reserve. Raise if the work limit is passed or Ctrl-C was pressed."""
    cdef int64_t left = budget.work_in_reserve + budget.work_left
    if left < 0:
        exceed("work", budget.work)
    budget.work_left = min(left, <int64_t>INSTALMENT)
    budget.work_in_reserve = left - budget.work_left
    return PyErr_CheckSignals()


cdef inline int spend(Budget* budget, int64_t steps) except -1 nogil:
    """Charge `steps` of work to the budget. A step is a few nanoseconds: a node visited, or some bytes read."""
    budget.work_left -= steps
    if unlikely(budget.work_left < 0):
        draw_instalment(budget)
    return 0
