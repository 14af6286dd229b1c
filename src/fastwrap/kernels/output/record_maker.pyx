# Turns a record, which is a dict, into an object of the user's own class.
#
# elog/builder/record_types.py reads the class, and sets up a RecordMaker for it and for each class inside it.

@cython.final
@cython.internal
cdef class RecordAttribute:
    cdef str key
    cdef str full_name  # with that of its class, for messages
    cdef object convert  # a function for its value, or None
    cdef bint has_default
    cdef bint allows_none


@cython.final
cdef class RecordMaker:
    cdef object constructor
    cdef bint takes_in_order  # the constructor also takes the values by position, which is faster
    cdef list attributes

    def __cinit__(self, constructor, bint takes_in_order):
        self.constructor, self.takes_in_order, self.attributes = constructor, takes_in_order, []

    def add(self, str key, str full_name, convert, bint has_default, bint allows_none):
        """Add the next key of the record."""
        cdef RecordAttribute attribute = RecordAttribute()
        attribute.key, attribute.full_name, attribute.convert = key, full_name, convert
        attribute.has_default, attribute.allows_none = has_default, allows_none
        self.attributes.append(attribute)

    def make(self, dict record not None):
        """Return the object for a record, which is changed on the way. A missing value leaves a default in place."""
        cdef RecordAttribute attribute
        for attribute in self.attributes:
            value = record[attribute.key]
            if value is not None:
                if attribute.convert is not None:
                    record[attribute.key] = attribute.convert(value)
            elif attribute.has_default:
                del record[attribute.key]
            elif not attribute.allows_none:
                raise PageError(f"{attribute.full_name} is missing on this page, or does not have its type; "
                                f"to allow that, add | None to the type or give it a default")
        if self.takes_in_order and len(record) == len(self.attributes):
            return self.constructor(*[record[attribute.key] for attribute in self.attributes])
        return self.constructor(**record)
