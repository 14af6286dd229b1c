# The growable arrays of memory.pxd.

cdef int out_of_memory() except -1 with gil:
    raise MemoryError


cdef Py_ssize_t allocations_until_failure = 0


def fail_allocation(Py_ssize_t number):
    """For tests: make this module's n-th allocation from now fail, or none if `number` is 0."""
    global allocations_until_failure
    allocations_until_failure = number


cdef void* resized(void* data, Py_ssize_t count, size_t item_size) except NULL nogil:
    """Reallocate an array. All memory of the kernels comes from here."""
    global allocations_until_failure
    cdef bint must_fail = allocations_until_failure == 1 or count >= INT32_MAX  # every index is 32 bits wide
    cdef void* moved = NULL if must_fail else realloc(data, max(count, 1) * item_size)
    if allocations_until_failure:
        allocations_until_failure -= 1
    if moved == NULL:
        out_of_memory()
    return moved


cdef void* grown(void* data, Py_ssize_t* capacity, Py_ssize_t needed, size_t item_size) except NULL nogil:
    cdef Py_ssize_t roomy = min(capacity[0] + capacity[0] // 2 + 16, INT32_MAX - 1)
    if EXACT_BUFFERS and needed < 2000:
        roomy = needed
    data = resized(data, max(needed, roomy), item_size)
    capacity[0] = max(needed, roomy)
    return data


cdef inline int reserve_bytes(Bytes* buffer, Py_ssize_t more) except -1 nogil:
    """Make room for `more` bytes and for a chunk that is stored across their end."""
    if unlikely(buffer.size + more + 16 > buffer.capacity):
        buffer.data = <uint8_t*>grown(buffer.data, &buffer.capacity, buffer.size + more + 16, 1)
    return 0


cdef inline int append_bytes(Bytes* buffer, const void* data, Py_ssize_t size) except -1 nogil:
    reserve_bytes(buffer, size)
    if size:
        memcpy(buffer.data + buffer.size, data, size)
    buffer.size += size
    return 0


cdef inline int append_slice(Bytes* buffer, Slice text) except -1 nogil:
    return append_bytes(buffer, text.start, text.end - text.start)


cdef inline int append_text(Bytes* buffer, const char* text) except -1 nogil:
    return append_bytes(buffer, text, strlen(text))


cdef inline int append_byte(Bytes* buffer, uint8_t byte) except -1 nogil:
    return append_bytes(buffer, &byte, 1)


cdef inline void write_slice(Bytes* out, Slice text) noexcept nogil:
    """Into room that has been reserved."""
    memcpy(out.data + out.size, text.start, text.end - text.start)
    out.size += text.end - text.start


cdef inline void write_byte(Bytes* out, uint8_t byte) noexcept nogil:
    out.data[out.size] = byte
    out.size += 1


cdef inline void pop_bytes(Bytes* buffer, void* taken, Py_ssize_t size) noexcept nogil:
    buffer.size -= size
    memcpy(taken, buffer.data + buffer.size, size)


cdef inline Slice contents(const Bytes* buffer) noexcept nogil:
    return slice_of(buffer.data, buffer.data + buffer.size)


cdef inline bytes to_bytes(const Bytes* buffer):
    return slice_to_bytes(contents(buffer))


cdef inline int reserve_ints(Ints* array, Py_ssize_t size) except -1 nogil:
    if unlikely(size > array.capacity):
        array.data = <int32_t*>grown(array.data, &array.capacity, size, sizeof(int32_t))
    return 0


cdef inline int append_int(Ints* array, int32_t value) except -1 nogil:
    reserve_ints(array, array.size + 1)
    array.data[array.size] = value
    array.size += 1
    return 0


cdef int fill_ints(Ints* array, Py_ssize_t size, int byte) except -1 nogil:
    """Resize to `size` items that are all 0 or all -1."""
    reserve_ints(array, size + 1)
    memset(array.data, byte, size * sizeof(int32_t))
    array.size = size
    return 0


cdef inline Py_ssize_t seek(
    const int32_t* keys, Py_ssize_t stride, Py_ssize_t count, int64_t wanted, Py_ssize_t* hint
) noexcept nogil:
    """The first index whose key is at least `wanted`, among sorted keys that lie `stride` integers apart.

    It gallops from the last answer, so a series of rising questions costs one merge.
    """
    cdef Py_ssize_t low = min(hint[0], count), high = low, step = 1, middle
    while low > 0 and keys[(low - 1) * stride] >= wanted:
        high = low - 1
        low = max(0, low - step)
        step *= 2
    while high < count and keys[high * stride] < wanted:
        low = high + 1
        high = min(count, high + step)
        step *= 2
    while low < high:
        middle = (low + high) >> 1
        if keys[middle * stride] < wanted:
            low = middle + 1
        else:
            high = middle
    hint[0] = low
    return low


cdef int append_digits(Bytes* buffer, uint64_t number, int least_digits) except -1 nogil:
    cdef uint8_t digits[20]
    cdef int count = 0
    while number or count < least_digits:
        count += 1
        digits[20 - count] = c'0' + number % 10
        number //= 10
    return append_bytes(buffer, digits + 20 - count, count)


cdef inline int append_str(Bytes* buffer, str text) except -1:
    """Half of a surrogate pair becomes a question mark."""
    if PyUnicode_IS_ASCII(text):
        return append_bytes(buffer, PyUnicode_DATA(text), len(text))
    encoded = text.encode("utf-8", "replace")
    return append_slice(buffer, slice_of_bytes(encoded))
