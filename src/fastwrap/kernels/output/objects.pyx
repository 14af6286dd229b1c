# Converts a tape (tape.pxd) to Python objects, and Python objects to a tape.
#
# The second direction is for rows that Python code has made, such as a user's `post` function. There, `keys` lists the
# keys of the schema, and `number` is an index into that list.

cdef enum:
    ORDINAL_OF_1970 = 719163  # date(1970, 1, 1).toordinal()


cdef extern from "Python.h":
    int Py_EnterRecursiveCall(const char* where) except -1
    void Py_LeaveRecursiveCall()


cdef inline str read_str(Slice text):
    """Return `text` as a str, with a shortcut for ASCII. Memory must be readable for 16 bytes past its end."""
    cdef Py_ssize_t size = text.end - text.start, index
    cdef uint32_t non_ascii = 0
    cdef str result
    cdef Py_ssize_t rest = size & 15
    for index in range(0, size - rest, 16):
        non_ascii |= mask_of(signed_below(load_whole(text.start + index), 0))
    non_ascii |= mask_of(signed_below(load_whole(text.end - rest), 0)) & ((1U << rest) - 1)
    if non_ascii or size < 2:
        return slice_to_str(text)
    result = PyUnicode_New(size, 127)  # 127 is the largest character that it may hold
    memcpy(PyUnicode_DATA(result), text.start, size)
    return result


cdef inline object read_scalar(const Tape* tape, const Cell* cell):
    if likely(cell.kind == TEXT_CELL):
        return read_str(cell_text(tape, cell))
    if cell.kind == NULL_CELL:
        return None
    if cell.kind == INTEGER_CELL:
        return cell_integer(cell)
    if cell.kind == NUMBER_CELL:
        return cell_number(cell)
    if cell.kind == BOOLEAN_CELL:
        return cell_integer(cell) != 0
    if cell.kind == DATE_CELL:
        return date.fromordinal(cell_integer(cell) + ORDINAL_OF_1970)
    if cell.kind == TIME_CELL:
        return moment_at(cell_integer(cell))
    if cell.kind == DURATION_CELL:
        return cell_integer(cell) * MICROSECOND
    if cell.kind == LOCAL_TIME_CELL:
        return moment_at(cell_integer(cell)).replace(tzinfo=None)
    if cell.kind == DECIMAL_CELL:
        return read_decimal(cell_integer(cell))
    if cell.kind == JSON_CELL:
        return python_values.from_json(read_str(cell_text(tape, cell)))
    return unknown_kind("cell", cell.kind)


cdef object read_decimal(int64_t millionths):
    cdef Bytes text = Bytes(NULL, 0, 0)
    try:
        append_decimal(&text, millionths)
        return python_values.decimal_type()(slice_to_str(contents(&text)))
    finally:
        free(text.data)


cdef struct Container:
    PyObject* items  # a list or a dict, which the one around it keeps alive
    Py_ssize_t count  # how many members it has so far
    Py_ssize_t size  # how many it will have
    int32_t kind


cdef list read_objects(Tape* tape, const Cells* cells, Py_ssize_t count, list names):
    """Return a list of the `count` objects in `cells`, as dicts. `names` are the names of the schema's keys."""
    cdef list rows = PyList_New(count)
    cdef Container container = Container(<PyObject*>rows, 0, count, LIST_CELL)
    cdef Bytes* outer = &tape.outer
    cdef const Cell* cell
    cdef Py_ssize_t index
    outer.size = 0
    for index in range(cells.size):
        cell = &cells.data[index]
        while container.count == container.size:
            pop_bytes(outer, &container, sizeof(Container))
        if cell.kind == LIST_CELL:
            value = PyList_New(cell.size)
        else:
            value = {} if is_container(cell) else read_scalar(tape, cell)
        if container.kind == LIST_CELL:
            Py_INCREF(value)
            PyList_SET_ITEM(<object>container.items, container.count, value)
        elif container.kind == OBJECT_CELL:
            (<dict>container.items)[names[cell.key]] = value
        elif container.count & 1:  # a value in a map, whose key is the cell before
            (<dict>container.items)[read_scalar(tape, cell - 1)] = value
        container.count += 1
        if is_container(cell) and cell.size:
            append_bytes(outer, &container, sizeof(Container))
            container = Container(<PyObject*>value, 0, cell.size, cell.kind)
    return rows


cdef object plain_value(value):
    """Return a copy of a value from `post` that has only Python's own types, and None for NaN."""
    cdef type kind = type(value)
    if value is None or kind is str or kind is int or kind is bool:
        return value
    if kind is float:
        return value if value == value else None
    Py_EnterRecursiveCall(" in a row")
    try:
        if isinstance(value, dict):
            return {plain_value(name): plain_value(item) for name, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [plain_value(item) for item in value]
        converted = python_values.as_built_in(value)
        return value if converted is value else plain_value(converted)
    finally:
        Py_LeaveRecursiveCall()


def spelled_for_json(value):
    """Return what stands for a duration, a time, a date or a decimal in JSON. This is json.dumps's `default`."""
    cdef Bytes out = Bytes(NULL, 0, 0)
    try:
        if isinstance(value, timedelta):
            append_duration(&out, value // MICROSECOND)
        elif isinstance(value, datetime) and value.tzinfo:
            append_time(&out, microseconds_of(value))
            append_byte(&out, c'Z')
        elif isinstance(value, date):
            return value.isoformat()
        elif isinstance(value, python_values.decimal_type()):
            is_exact = python_values.decimal_type()(repr(float(value))) == value
            return float(value) if is_exact else str(value)
        else:
            raise TypeError(f"JSON has no {type(value).__name__}")
        return slice_to_str(contents(&out))
    finally:
        free(out.data)


cdef bytes json_line(row):
    """Return a row with any keys and values as one line of JSON."""
    import json

    return json.dumps(row, ensure_ascii=False, allow_nan=False, default=spelled_for_json).encode() + b"\n"


cdef int fit_keys(list keys, int32_t number, value) except -1:
    """Refuse the keys of a value from `post` that the schema lacks, and fill in the missing ones as empty."""
    key = keys[number]
    if key.member.type != "object" and key.member.type != "price":
        return 0
    members = {keys[member].name_in_owner: member for member in key.members}
    for entry in value if isinstance(value, list) else [value]:
        if not isinstance(entry, dict):
            continue
        for name in entry.keys() - members.keys():
            raise ValueError(f"{key.member.name} has no key {name}; give the wrapper a field for it")
        for name, member in members.items():
            fit_keys(keys, member, entry.setdefault(name, [] if keys[member].member.many else None))
    return 0


cdef dict PYTHON_TYPES = {
    "text": str, "url": str, "object": dict, "price": dict, "map": dict, "span": (list, tuple), "number": Number,
    "integer": Integral, "boolean": bool, "date": date, "datetime": datetime, "duration": timedelta, "decimal": Number,
    "local_datetime": datetime, "json": (dict, list),
}


cdef int add_python_value(Tape* tape, list keys, int32_t number, value) except -1:
    """Append one value of a key to the tape's record.

    Raise TypeError unless it has the type that the schema says, since every format relies on that.
    """
    cdef int32_t start = tape.text.size, member
    key = keys[number]
    kind = key.member.type
    if key.members and keys[key.members.start].name_in_owner is None:
        add_cell(&tape.record, OBJECT_CELL, number, 0, 1)
        add_python_value(tape, keys, key.members.start, value)
    elif value is None:
        add_cell(&tape.record, NULL_CELL, number, 0, 0)
    elif not isinstance(value, PYTHON_TYPES[kind]):
        raise TypeError(f"{key.member.name} must be of the type {kind}, not {type(value).__name__}")
    elif kind == "map":
        add_cell(&tape.record, MAP_CELL, number, 0, 2 * len(value))
        for name, item in value.items():
            add_python_value(tape, keys, key.members.start, str(name))
            add_python_member(tape, keys, key.members.start + 1, item)
    elif kind in ("object", "price"):
        add_cell(&tape.record, OBJECT_CELL, number, 0, len(key.members))
        for member in key.members:
            add_python_member(tape, keys, member, value[keys[member].name_in_owner])
    elif kind == "span":
        add_cell(&tape.record, LIST_CELL, number, 0, len(value))
        for offset in value:
            add_integer(&tape.record, INTEGER_CELL, number, offset)
    elif kind == "number":
        add_number(&tape.record, number, value)
    elif kind == "integer":
        add_integer(&tape.record, INTEGER_CELL, number, value)
    elif kind == "date":
        add_integer(&tape.record, DATE_CELL, number, value.toordinal() - ORDINAL_OF_1970)
    elif kind == "datetime":
        add_integer(&tape.record, TIME_CELL, number, microseconds_of(value))
    elif kind == "local_datetime":
        add_integer(&tape.record, LOCAL_TIME_CELL, number, microseconds_of(value.replace(tzinfo=None)))
    elif kind == "decimal":
        add_integer(&tape.record, DECIMAL_CELL, number, python_values.millionths_in(value))
    elif kind == "json":
        append_slice(tape.text, slice_of_bytes(json_line(plain_value(value))))
        add_cell(&tape.record, JSON_CELL, number, start, tape.text.size - start - 1)  # without the line's end
    elif kind == "duration":
        add_integer(&tape.record, DURATION_CELL, number, value // MICROSECOND)
    elif kind == "boolean":
        add_integer(&tape.record, BOOLEAN_CELL, number, value)
    else:
        append_str(tape.text, value)
        add_cell(&tape.record, TEXT_CELL, number, start, tape.text.size - start)
    return 0


cdef int add_python_member(Tape* tape, list keys, int32_t number, value) except -1:
    """Append all that an object has under one key: a list if the key has many values, or else one value."""
    if keys[number].member.many:
        if isinstance(value, (str, dict)) or value is None:
            raise TypeError(f"{keys[number].member.name} must be a list, not {type(value).__name__}")
        add_cell(&tape.record, LIST_CELL, number, 0, len(value))
        for item in value:
            add_python_value(tape, keys, number, item)
    elif value is None:
        add_cell(&tape.record, NULL_CELL, number, 0, 0)
    else:
        add_python_value(tape, keys, number, value)
    return 0
