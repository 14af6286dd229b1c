# Passes the values of a record through the Python functions that the wrapper has for some of its fields.
#
# A function gets one value, and its result takes the value's cell on the tape (tape.pxd). Every output format is
# written from the tape, so all of them have the same results.

cdef int check_result(result, str wanted) except -1:
    """Raise TypeError unless a function's result has the field's type."""
    if result is None:
        return 0
    returns = type(result).__name__
    if isinstance(result, datetime):
        returns = "datetime" if result.tzinfo else '"local_datetime"'
        if wanted == returns.strip('"'):
            return 0
    elif isinstance(result, PYTHON_TYPES[wanted]):
        return 0
    raise TypeError(f"it returned {repr(result)[:80]}, but the field has the type {wanted}; "
                    f"say what it returns, as in apply(function, returns={returns})")


cdef int apply_functions(Tape* tape, tables) except -1:
    """Replace each value of a key in `tables.functions` by the function's result. A null stays as it is."""
    cdef dict functions = tables.functions
    cdef Py_ssize_t index
    cdef Cell cell
    for index in range(tape.record.size):
        cell = tape.record.data[index]
        if cell.kind == NULL_CELL or is_container(&cell) or cell.key not in functions:
            continue
        member, value = tables.keys[cell.key].member, read_scalar(tape, &cell)
        try:
            result = plain_value(functions[cell.key](value))
            check_result(result, member.type)
            add_python_value(tape, tables.keys, cell.key, result)
        except Exception as error:
            raise PageError(f"the function of {member.name} failed on {repr(value)[:80]}: "
                            f"{type(error).__name__}: {error}") from error
        tape.record.size -= 1
        tape.record.data[index] = tape.record.data[tape.record.size]
    return 0
