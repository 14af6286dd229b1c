# From the evidence that a phrase has, and lacks, to the log odds that it is the attribute.

cdef struct Hit:
    int32_t number  # of the evidence
    double strength


cdef struct Pull:
    int32_t number  # of the evidence, or -1
    double effect  # on the log odds


@cython.final
@cython.internal
cdef class HitList:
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
        cdef Py_ssize_t at
        return [(self.at(at).number, self.at(at).strength) for at in range(self.count())]


@cython.final
cdef class Odds:
    """For each piece of evidence: what a full match adds, and its group. For each group: what no match adds.

    A `mean` stands in for the sum, and is given the hits.
    """

    cdef Bytes pulls, absent, best
    cdef Ints groups
    cdef double prior
    cdef object mean

    def __cinit__(self, double prior, pulls, groups, absent, mean=None):
        cdef Pull pull
        cdef double effect
        self.prior, self.mean = prior, mean
        for effect, group in zip(pulls, groups, strict=True):
            if not 0 <= group < len(absent):
                raise IndexError("there is no such group")
            append_bytes(&self.pulls, &effect, sizeof(effect))
            append_int(&self.groups, group)
        for pull.number, pull.effect in absent:
            append_bytes(&self.absent, &pull, sizeof(pull))
        reserve_bytes(&self.best, self.absent.size)

    def __dealloc__(self):
        free(self.pulls.data)
        free(self.absent.data)
        free(self.best.data)
        free(self.groups.data)

    cdef Py_ssize_t weigh_groups(self, HitList hits) except -1:
        """Leaves in `best` the strongest match of each group, or else its lack. It calls nothing, so threads wait."""
        cdef Pull* best = <Pull*>self.best.data
        cdef Py_ssize_t at, count = self.absent.size // sizeof(Pull)
        cdef Pull* own
        cdef Hit hit
        cdef double effect
        for at in range(count):
            best[at].number = -1
        for at in range(hits.count()):
            hit = hits.at(at)
            if not 0 <= hit.number < self.groups.size:
                raise IndexError("there is no such evidence")
            own, effect = &best[self.groups.data[hit.number]], hit.strength * (<double*>self.pulls.data)[hit.number]
            if own.number < 0 or fabs(effect) > fabs(own.effect):
                own[0] = Pull(hit.number, effect)
        for at in range(count):
            if best[at].number < 0:
                best[at] = (<Pull*>self.absent.data)[at]
        return count

    cdef double of_hits(self, HitList hits) except? -1:
        if self.mean is not None:
            return self.mean(tuple(hits.pairs()))
        cdef double total = self.prior
        cdef Py_ssize_t index
        for index in range(self.weigh_groups(hits)):
            total += (<Pull*>self.best.data)[index].effect
        return total

    def log_odds(self, hits):
        cdef HitList held = HitList()
        held.add_pairs(hits)
        return self.of_hits(held)

    def effects(self, hits):
        """What the strongest match of each group adds to the log odds, or else what the lack of one does."""
        cdef HitList held = HitList()
        held.add_pairs(hits)
        cdef Py_ssize_t count = self.weigh_groups(held), index
        cdef bytes copy = (<char*>self.best.data)[:count * sizeof(Pull)]
        cdef const Pull* best = <const Pull*><const char*>copy
        return [(best[index].number, best[index].effect) for index in range(count) if best[index].number >= 0]
