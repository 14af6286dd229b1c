# Turns a record, which is a dict, into an object of the user's own class.
#
# elog/builder/record_types.py reads the class, and sets up a RecordMaker for it and for each class inside it.

@cython.final
@cython.internal
cdef class RecordAttribute:
    cdef str key
    cdef object convert  # a function for its value, or None; it may give None for a value that does not fit
    cdef bint has_default
    cdef str complaint  # the message for a missing value, or None if the attribute allows None


@cython.final
cdef class RecordMaker:
    cdef object constructor
    cdef bint takes_in_order  # the constructor also takes the values by position, which is faster
    cdef list attributes

    def __cinit__(self, constructor, bint takes_in_order):
        self.constructor, self.takes_in_order, self.attributes = constructor, takes_in_order, []

    def add(self, str key, convert, bint has_default, str complaint):
        """Add the next key of the record."""
        cdef RecordAttribute attribute = RecordAttribute()
        attribute.key, attribute.convert = key, convert
        attribute.has_default, attribute.complaint = has_default, complaint
        self.attributes.append(attribute)

    def make(self, dict record not None):
        """Return the object for a record, which is changed on the way. A missing value leaves a default in place."""
        cdef RecordAttribute attribute
        for attribute in self.attributes:
            value = record[attribute.key]
            if value is not None and attribute.convert is not None:
                value = record[attribute.key] = attribute.convert(value)
            if value is None and attribute.has_default:
                del record[attribute.key]
            elif value is None and attribute.complaint is not None:
                raise PageError(attribute.complaint)
        if self.takes_in_order and len(record) == len(self.attributes):
            return self.constructor(*[record[attribute.key] for attribute in self.attributes])
        return self.constructor(**record)
