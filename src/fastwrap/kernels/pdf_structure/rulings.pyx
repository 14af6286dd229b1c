# Joins the short rules that a PDF draws into rulings, and finds the grids that rulings form.
#
# A rule (pdf/drawings.pyx) is one thin box, such as one side of one cell. A ruling is the whole line that a reader
# sees. It is level if it is horizontal, and upright if it is vertical. Lengths are in points.

cdef double SAME_PLACE = 3  # rules that are closer than this are one ruling, as a double line is
cdef double WIDEST_BREAK = 3.5  # in a ruling, and between two rulings that meet
cdef double SHORTEST_RULING = 6
cdef int MOST_RULINGS = 1500  # in one direction; more are a drawing, and no table


@cython.final
@cython.no_gc
cdef class Ruling:
    cdef double place  # the y of a level ruling, or the x of an upright one
    cdef double start, end  # along the ruling
    cdef int group  # its number among the rulings, or that of a ruling of the same grid


cdef int add_rulings(list rulings, list pieces) except -1:
    """Join the pieces that lie on one line. A piece is its start, its end and its place."""
    cdef Ruling ruling = None
    cdef double start, end, place
    cdef list joined = []
    for start, end, place in sorted(pieces):
        if ruling is not None and start <= ruling.end + WIDEST_BREAK:
            ruling.end = max(ruling.end, end)
        else:
            ruling = Ruling()
            ruling.place, ruling.start, ruling.end = place, start, end
            joined.append(ruling)
    rulings += [ruling for ruling in joined if ruling.end - ruling.start >= SHORTEST_RULING]
    return 0


cdef list rulings_of(list rules, bint are_level):
    """Return the level or the upright rulings, in the order of their places."""
    cdef double left, top, right, bottom, place, start, end, first_place = -INFINITY
    cdef list placed = [], pieces = [], rulings = []
    for left, top, right, bottom in rules:
        if are_level and right - left > max(bottom - top, 1.5):
            placed.append(((top + bottom) / 2, left, right))
        elif not are_level and bottom - top > max(right - left, 1.5):
            placed.append(((left + right) / 2, top, bottom))
    placed.sort()
    for place, start, end in placed:
        if place > first_place + SAME_PLACE:
            add_rulings(rulings, pieces)
            first_place, pieces = place, []
        pieces.append((start, end, first_place))
    add_rulings(rulings, pieces)
    return rulings if len(rulings) <= MOST_RULINGS else []


cdef bint is_ruled_at(list rulings, double low, double high, double along) except -1:
    """Return whether a ruling with its place between `low` and `high` passes the point `along`."""
    cdef Ruling ruling
    for ruling in rulings:
        if ruling.place > high:
            break
        if ruling.place >= low and ruling.start <= along <= ruling.end:
            return True
    return False


cdef list level_rulings_in(list rulings, Frame box):
    cdef Ruling ruling
    return [ruling for ruling in rulings
            if box.top <= ruling.place <= box.bottom and ruling.start < box.right and ruling.end > box.left]


cdef inline double share_covered(Ruling ruling, Frame box) noexcept:
    """Return the share of a box's width that a level ruling passes."""
    return (min(ruling.end, box.right) - max(ruling.start, box.left)) / max(box.right - box.left, 1)


@cython.final
cdef class Lattice:
    """Holds rulings that meet each other, as those of a table with borders do."""

    cdef Frame box
    cdef list upright  # its upright rulings
    cdef int level_count


cdef int group_of(list rulings, int number) except -1:
    cdef Ruling ruling = rulings[number]
    while ruling.group != number:
        number = ruling.group = (<Ruling>rulings[ruling.group]).group
        ruling = rulings[number]
    return number


def area_of_lattice(Lattice lattice not None):
    return (lattice.box.right - lattice.box.left) * (lattice.box.bottom - lattice.box.top)


cdef list lattices_of(list level, list upright):
    """Return the groups of rulings that meet, the smallest first."""
    cdef list rulings = level + upright
    cdef dict lattices = {}
    cdef Ruling ruling, other
    cdef Lattice lattice
    cdef int number, other_number
    for number, ruling in enumerate(rulings):
        ruling.group = number
    for number, ruling in enumerate(level):
        for other_number in range(len(level), len(rulings)):
            other = rulings[other_number]
            if (ruling.start - WIDEST_BREAK <= other.place <= ruling.end + WIDEST_BREAK
                    and other.start - WIDEST_BREAK <= ruling.place <= other.end + WIDEST_BREAK):
                (<Ruling>rulings[group_of(rulings, other_number)]).group = group_of(rulings, number)
    for number, ruling in enumerate(rulings):
        lattice = lattices.get(group_of(rulings, number))
        if lattice is None:
            lattice = lattices[group_of(rulings, number)] = Lattice()
            lattice.box, lattice.upright = no_frame(), []
        if number < len(level):
            lattice.box = frame_around(lattice.box, Frame(ruling.start, ruling.place, ruling.end, ruling.place))
            lattice.level_count += 1
        else:
            lattice.box = frame_around(lattice.box, Frame(ruling.place, ruling.start, ruling.place, ruling.end))
            lattice.upright.append(ruling)
    found = [lattice for lattice in lattices.values() if lattice.upright and lattice.level_count]
    return sorted(found, key=area_of_lattice)
