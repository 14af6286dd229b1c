# Turns the evidence that a phrase has, and lacks, into the log odds that it is an attribute's value.
#
# Each piece of evidence has a number and belongs to a group. A hit says that a piece matches the phrase, with a
# strength up to 1. The log odds are the prior plus one effect for each group: that of its strongest hit, or else that
# of having no hit. So pieces in one group do not add up.

cdef struct Hit:
    int32_t number  # of the evidence
    double strength


cdef struct Contribution:  # of one group
    int32_t number  # of the evidence, or -1
    double effect  # on the log odds


@cython.final
@cython.internal
cdef class HitList:
    """A growable array of Hit."""

    cdef Bytes held

    def __dealloc__(self):
        free(self.held.data)

    cdef inline Py_ssize_t count(self) noexcept:
        return self.held.size // sizeof(Hit)

    cdef inline Hit at(self, Py_ssize_t number) noexcept:
        return (<Hit*>self.held.data)[number]

    cdef inline int add(self, int32_t number, double strength) except -1:
        cdef Hit hit = Hit(number, strength)
        return append_bytes(&self.held, &hit, sizeof(hit))

    cdef int add_pairs(self, pairs) except -1:
        for number, strength in pairs:
            self.add(number, strength)
        return 0

    cdef list pairs(self):
        cdef Py_ssize_t index
        return [(self.at(index).number, self.at(index).strength) for index in range(self.count())]


@cython.final
cdef class Odds:
    """The weights of one attribute's evidence.

    For each piece of evidence, `pulls` has what a full match adds to the log odds, and `groups` has its group. For each
    group, `absent` has the number of a piece of evidence, or -1, and what having no hit adds. If the function `mean` is
    given, it computes the log odds from the hits in place of the sum.
    """

    cdef Bytes pulls, absent, best  # arrays of double, of Contribution and of Contribution
    cdef Ints groups
    cdef double prior
    cdef object mean

    def __cinit__(self, double prior, pulls, groups, absent, mean=None):
        cdef Contribution contribution
        cdef double effect
        self.prior, self.mean = prior, mean
        for effect, group in zip(pulls, groups, strict=True):
            if not 0 <= group < len(absent):
                raise IndexError("there is no such group")
            append_bytes(&self.pulls, &effect, sizeof(effect))
            append_int(&self.groups, group)
        for contribution.number, contribution.effect in absent:
            append_bytes(&self.absent, &contribution, sizeof(contribution))
        reserve_bytes(&self.best, self.absent.size)

    def __dealloc__(self):
        free(self.pulls.data)
        free(self.absent.data)
        free(self.best.data)
        free(self.groups.data)

    cdef Py_ssize_t weigh_groups(self, HitList hits) except -1:
        """Store each group's contribution in `best`, and return the number of groups.

        All callers share `best`. That is safe because no Python code runs here, so no other thread can.
        """
        cdef Contribution* best = <Contribution*>self.best.data
        cdef Py_ssize_t index, count = self.absent.size // sizeof(Contribution)
        cdef Contribution* strongest
        cdef Hit hit
        cdef double effect
        for index in range(count):
            best[index].number = -1
        for index in range(hits.count()):
            hit = hits.at(index)
            if not 0 <= hit.number < self.groups.size:
                raise IndexError("there is no such evidence")
            strongest = &best[self.groups.data[hit.number]]
            effect = hit.strength * (<double*>self.pulls.data)[hit.number]
            if strongest.number < 0 or fabs(effect) > fabs(strongest.effect):
                strongest[0] = Contribution(hit.number, effect)
        for index in range(count):
            if best[index].number < 0:
                best[index] = (<Contribution*>self.absent.data)[index]
        return count

    cdef double of_hits(self, HitList hits) except? -1:
        """Return the log odds of a phrase with these hits."""
        if self.mean is not None:
            return self.mean(tuple(hits.pairs()))
        cdef double total = self.prior
        cdef Py_ssize_t index
        for index in range(self.weigh_groups(hits)):
            total += (<Contribution*>self.best.data)[index].effect
        return total

    def log_odds(self, hits):
        """Return the log odds for hits that are given as pairs of a number and a strength."""
        cdef HitList held = HitList()
        held.add_pairs(hits)
        return self.of_hits(held)

    def effects(self, hits):
        """Return for each group the number of the evidence that counts, and what it adds to the log odds."""
        cdef HitList held = HitList()
        held.add_pairs(hits)
        cdef Py_ssize_t count = self.weigh_groups(held), index
        cdef bytes copy = (<char*>self.best.data)[:count * sizeof(Contribution)]
        cdef const Contribution* best = <const Contribution*><const char*>copy
        return [(best[index].number, best[index].effect) for index in range(count) if best[index].number >= 0]
