# Chooses the values of an instance around one anchor from the items of a block, with a beam.

# Gains are in log odds. A value is worth having at all, and distance takes at most that away again.
cdef double PER_VALUE = 2.0, HALF_DISTANCE = 60, IN_MODEL_ORDER = 0.05


@cython.final
@cython.no_gc
cdef class Choice:
    cdef readonly int32_t item  # in the lattice
    cdef readonly Candidate candidate
    cdef readonly double gain


@cython.final
cdef class Vacancy:
    """An attribute as an instance has it. Both numbers are in log odds, and `inside` is another attribute or -1."""

    cdef double engagement  # that a value belongs to an instance at all
    cdef double expectation  # that an instance has a value
    cdef bint is_required, is_list
    cdef int32_t inside

    def __cinit__(self, double engagement, double expectation, bint is_required, bint is_list, int32_t inside):
        self.engagement, self.expectation = engagement, expectation
        self.is_required, self.is_list, self.inside = is_required, is_list, inside

    cdef inline bint admits(self, Candidate candidate) noexcept:
        return self.is_required or candidate.log_odds + self.engagement + self.expectation > 0


cdef double best_gain(tuple choices) except? -1:
    cdef double gain = -INFINITY if choices else 0
    for choice in choices:
        gain = max(gain, (<Choice?>choice).gain)
    return gain


@cython.final
cdef class Beam:
    """For one entity on one page."""

    cdef Lattice lattice
    cdef list vacancies
    cdef Py_ssize_t options, width

    def __cinit__(self, Lattice lattice not None, vacancies, Py_ssize_t options, Py_ssize_t width):
        self.lattice, self.options, self.width = lattice, options, width
        self.vacancies = [<Vacancy?>each for each in vacancies]
        for item in lattice.items:
            if not 0 <= item.attribute < len(self.vacancies):
                raise IndexError("there is no such attribute")

    cdef inline Aggregate item(self, int32_t at):
        return <Aggregate>self.lattice.items[at]

    cdef inline Vacancy vacancy(self, int32_t attribute):
        return <Vacancy>self.vacancies[attribute]

    cdef Choice choice(self, int32_t anchor, int32_t item, Candidate candidate):
        cdef Choice choice = Choice.__new__(Choice)
        cdef int32_t attribute = self.item(item).attribute
        cdef bint is_in_order = (item > anchor) == (attribute > self.item(anchor).attribute)
        choice.item, choice.candidate = item, candidate
        choice.gain = candidate.log_odds + self.vacancy(attribute).engagement + IN_MODEL_ORDER * is_in_order
        choice.gain += self.vacancy(attribute).expectation
        choice.gain += PER_VALUE * HALF_DISTANCE / (self.lattice.distance(anchor, item) + HALF_DISTANCE)
        return choice

    cdef inline bint nests(self, int32_t inner, Candidate part, int32_t outer, Candidate whole):
        return self.vacancy(inner).inside == outer and whole.start <= part.start and part.stop <= whole.stop

    cdef bint collides(self, int32_t attribute, Candidate candidate, tuple values) except -1:
        cdef int32_t other
        cdef Candidate taken
        for other in range(len(values)):
            for choice in <tuple>values[other]:
                taken = (<Choice>choice).candidate
                if taken.overlaps(candidate) and not (self.nests(attribute, candidate, other, taken)
                                                      or self.nests(other, taken, attribute, candidate)):
                    return True
        return False

    cdef list usable(self, int32_t attribute, list ranked, int32_t anchor, tuple values):
        cdef list found = []
        cdef Choice choice
        cdef Candidate other
        for choice in ranked:
            if not self.collides(attribute, choice.candidate, values):
                found.append(choice)
                continue
            for other in self.item(choice.item).others:
                if self.vacancy(attribute).admits(other) and not self.collides(attribute, other, values):
                    found.append(self.choice(anchor, choice.item, other))
                    break
        return found

    cdef list options_for(self, int32_t attribute, list ranked, int32_t anchor, tuple values, dict lists, choose_list):
        """`lists` remembers what was chosen from which, since most states of the beam leave the same choices."""
        cdef Vacancy vacancy = self.vacancy(attribute)
        cdef list options
        if vacancy.is_list:
            usable = tuple(self.usable(attribute, ranked, anchor, values))
            if usable not in lists:
                lists[usable] = tuple(choose_list(attribute, usable))
            options = [lists[usable]] if lists[usable] else []
        else:
            options = [(each,) for each in self.usable(attribute, ranked[:self.options], anchor, values)]
        if not vacancy.is_required and attribute != self.item(anchor).attribute:
            options.append(())
        return options

    cdef list ranked(self, int32_t anchor, int32_t low, int32_t high):
        """For each attribute, its choices; or None if a required one has none."""
        cdef list entries = [[] for _ in self.vacancies]
        cdef Aggregate item
        cdef Vacancy vacancy
        cdef Choice choice
        cdef int32_t index
        for index in range(low, high + 1):
            item = self.item(index)
            vacancy = self.vacancy(item.attribute)
            is_rival = item.attribute == self.item(anchor).attribute and not vacancy.is_list
            if index == anchor or not is_rival and vacancy.admits(item.best):
                choice = self.choice(anchor, index, item.best)
                (<list>entries[item.attribute]).append((-choice.gain, index, choice))
        for index in range(len(entries)):
            if self.vacancy(index).is_required and not entries[index]:
                return None
        return [in_order(own) for own in entries]

    cdef list widened(self, list beam, int32_t attribute, list ranked, int32_t anchor, choose_list):
        cdef list wider = []
        cdef dict lists = {}
        cdef tuple values, option
        cdef double gain, total
        for gain, values in beam:
            for option in self.options_for(attribute, ranked, anchor, values, lists, choose_list):
                total = gain + best_gain(option)
                wider.append((-total, len(wider), (total, values[:attribute] + (option,) + values[attribute + 1:])))
        return in_order(wider)[:self.width]

    def search(self, int32_t anchor, int32_t low, int32_t high, choose_list):
        """The best sets of values, each with a tuple of choices for every attribute.

        Lists come last: `choose_list` takes an attribute and its usable choices, and gives some of them.
        """
        if not 0 <= low <= anchor <= high < len(self.lattice.items):
            raise IndexError("there is no such item")
        cdef list ranked = self.ranked(anchor, low, high)
        cdef int32_t attribute
        if ranked is None:
            return []
        cdef list beam = [(0.0, ((),) * len(ranked))]
        for is_list in (False, True):
            for attribute in range(len(ranked)):
                if ranked[attribute] and self.vacancy(attribute).is_list == is_list:
                    beam = self.widened(beam, attribute, ranked[attribute], anchor, choose_list)
        return [values for _, values in beam]
