# Chooses the values of one instance, such as a product's name and price, by a beam search.
#
# The search looks at a range of the items of a `Lattice` (lattice.pyx). An item is a group of overlapping candidates
# for one attribute, and the anchor is the item that the instance is built around. Attributes are filled one at a time,
# and only the `width` best partial instances are kept. In a partial instance, `values` has a tuple of Choices for each
# attribute. A choice's gain is what it adds to the instance's score.

# Gains are in log odds. A value gains PER_VALUE beside the anchor, and half of that HALF_DISTANCE tokens away.
# It gains IN_MODEL_ORDER if it is on the side of the anchor that the order of the model's attributes suggests.
cdef double PER_VALUE = 2.0, HALF_DISTANCE = 60, IN_MODEL_ORDER = 0.05


@cython.final
@cython.no_gc
cdef class Choice:
    """A candidate that is taken as a value of an instance."""

    cdef readonly int32_t item  # its index in the lattice
    cdef readonly Candidate candidate
    cdef readonly double gain


@cython.final
cdef class Vacancy:
    """What the search needs to know about one attribute."""

    cdef double engagement  # the log of the chance that a value belongs to an instance at all
    cdef double expectation  # the log odds that an instance has a value
    cdef bint is_required, is_list
    cdef int32_t inside  # the attribute within whose value this one may lie, or -1

    def __cinit__(self, double engagement, double expectation, bint is_required, bint is_list, int32_t inside):
        self.engagement, self.expectation = engagement, expectation
        self.is_required, self.is_list, self.inside = is_required, is_list, inside

    cdef inline bint admits(self, Candidate candidate) noexcept:
        """Return whether a candidate is likely enough to be tried."""
        return self.is_required or candidate.log_odds + self.engagement + self.expectation > 0


cdef double best_gain(tuple choices) except? -1:
    """Return the highest gain among the choices, or 0 if there are none."""
    cdef double gain = -INFINITY if choices else 0
    for choice in choices:
        gain = max(gain, (<Choice?>choice).gain)
    return gain


@cython.final
cdef class Beam:
    """The search for the instances of one entity on one page."""

    cdef Lattice lattice
    cdef list vacancies  # one for each attribute
    # How many choices are tried for an attribute, and how many partial instances are kept.
    cdef Py_ssize_t options, width

    def __cinit__(self, Lattice lattice not None, vacancies, Py_ssize_t options, Py_ssize_t width):
        self.lattice, self.options, self.width = lattice, options, width
        self.vacancies = [<Vacancy?>vacancy for vacancy in vacancies]
        for item in lattice.items:
            if not 0 <= item.attribute < len(self.vacancies):
                raise IndexError("there is no such attribute")

    cdef inline Aggregate item(self, int32_t index):
        return <Aggregate>self.lattice.items[index]

    cdef inline Vacancy vacancy(self, int32_t attribute):
        return <Vacancy>self.vacancies[attribute]

    cdef Choice choice(self, int32_t anchor, int32_t item, Candidate candidate):
        """Return a Choice of the candidate, with its gain for an instance around `anchor`."""
        cdef Choice choice = Choice.__new__(Choice)
        cdef int32_t attribute = self.item(item).attribute
        cdef bint is_in_order = (item > anchor) == (attribute > self.item(anchor).attribute)
        choice.item, choice.candidate = item, candidate
        choice.gain = candidate.log_odds + self.vacancy(attribute).engagement + IN_MODEL_ORDER * is_in_order
        choice.gain += self.vacancy(attribute).expectation
        choice.gain += PER_VALUE * HALF_DISTANCE / (self.lattice.distance(anchor, item) + HALF_DISTANCE)
        return choice

    cdef inline bint nests(self, int32_t inner, Candidate part, int32_t outer, Candidate whole):
        """Return whether the attribute `inner` may lie inside `outer`, and `part` does lie inside `whole`."""
        return self.vacancy(inner).inside == outer and whole.start <= part.start and part.stop <= whole.stop

    cdef bint collides(self, int32_t attribute, Candidate candidate, tuple values) except -1:
        """Return whether a candidate overlaps one of the `values`, other than by a nesting that the model allows."""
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
        """Return the `ranked` choices that collide with no value.

        An alternative of its item may replace one that does.
        """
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
        """Return the ways to fill an attribute, each a tuple of choices. An empty tuple leaves the attribute out.

        `lists` caches the results of `choose_list`, since most partial instances leave the same choices usable.
        """
        cdef Vacancy vacancy = self.vacancy(attribute)
        cdef list options
        if vacancy.is_list:
            usable = tuple(self.usable(attribute, ranked, anchor, values))
            if usable not in lists:
                lists[usable] = tuple(choose_list(attribute, usable))
            options = [lists[usable]] if lists[usable] else []
        else:
            options = [(choice,) for choice in self.usable(attribute, ranked[:self.options], anchor, values)]
        if not vacancy.is_required and attribute != self.item(anchor).attribute:
            options.append(())
        return options

    cdef list ranked(self, int32_t anchor, int32_t low, int32_t high):
        """Return each attribute's choices among the items `low` to `high`, the best first.

        Return None if a required attribute has no choice.
        """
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
        return [sorted_payloads(of_attribute) for of_attribute in entries]

    cdef list widened(self, list beam, int32_t attribute, list ranked, int32_t anchor, choose_list):
        """Fill one more attribute in each partial instance, and return the best as pairs of a gain and values."""
        cdef list wider = []
        cdef dict lists = {}
        cdef tuple values, option
        cdef double gain, total
        for gain, values in beam:
            for option in self.options_for(attribute, ranked, anchor, values, lists, choose_list):
                total = gain + best_gain(option)
                wider.append((-total, len(wider), (total, values[:attribute] + (option,) + values[attribute + 1:])))
        return sorted_payloads(wider)[:self.width]

    def search(self, int32_t anchor, int32_t low, int32_t high, choose_list):
        """Return the best instances among the items `low` to `high`, each with a tuple of choices for every attribute.

        Lists are filled last. `choose_list` takes an attribute and its usable choices, and returns those to keep.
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
