# Allocates memory, and implements `Bytes` and `Ints`, the growable arrays that memory.pxd declares.
#
# An `append_` function grows the array as needed. A `write_` function needs room that `reserve_bytes` has made. Many
# functions return an int only so that `except -1` can pass on an exception, such as MemoryError.

cdef int out_of_memory() except -1 with gil:
    raise MemoryError


cdef Py_ssize_t allocations_until_failure = 0


def fail_allocation(Py_ssize_t number):
    """For tests: make this module's n-th allocation from now fail, or none if `number` is 0."""
    global allocations_until_failure
    allocations_until_failure = number


cdef void* resized(void* data, Py_ssize_t count, size_t item_size) except NULL nogil:
    """Return `data` reallocated for `count` items, or raise MemoryError. All memory of the kernels comes from here."""
    global allocations_until_failure
    cdef bint must_fail = allocations_until_failure == 1 or count >= INT32_MAX  # every index is 32 bits wide
    cdef void* moved = NULL if must_fail else realloc(data, max(count, 1) * item_size)
    if allocations_until_failure:
        allocations_until_failure -= 1
    if moved == NULL:
        out_of_memory()
    return moved


cdef void* grown(void* data, Py_ssize_t* capacity, Py_ssize_t needed, size_t item_size) except NULL nogil:
    """Return `data` reallocated for at least `needed` items, usually with room to spare, and update `capacity`."""
    cdef Py_ssize_t roomy = min(capacity[0] + capacity[0] // 2 + 16, INT32_MAX - 1)
    if EXACT_BUFFERS and needed < 2000:  # a test build leaves no spare room, so that overruns show
        roomy = needed
    data = resized(data, max(needed, roomy), item_size)
    capacity[0] = max(needed, roomy)
    return data


cdef inline int reserve_bytes(Bytes* buffer, Py_ssize_t more) except -1 nogil:
    """Make room for `more` bytes, and for 16 beyond them so that a whole SIMD chunk can be stored at their end."""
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


cdef int append_repeated(Bytes* out, uint8_t byte, Py_ssize_t count) except -1 nogil:
    reserve_bytes(out, count)
    memset(out.data + out.size, byte, count)
    out.size += count
    return 0


cdef inline void write_slice(Bytes* out, Slice text) noexcept nogil:
    """Append `text` into room that has been reserved."""
    memcpy(out.data + out.size, text.start, text.end - text.start)
    out.size += text.end - text.start


cdef inline void write_byte(Bytes* out, uint8_t byte) noexcept nogil:
    out.data[out.size] = byte
    out.size += 1


cdef inline void pop_bytes(Bytes* buffer, void* taken, Py_ssize_t size) noexcept nogil:
    """Move the last `size` bytes of the buffer to `taken`. This lets a buffer serve as a stack of structs."""
    buffer.size -= size
    memcpy(taken, buffer.data + buffer.size, size)


cdef inline Slice contents(const Bytes* buffer) noexcept nogil:
    return slice_of(buffer.data, buffer.data + buffer.size)


cdef inline bytes to_bytes(const Bytes* buffer):
    return slice_to_bytes(contents(buffer))


cdef inline int reserve_ints(Ints* array, Py_ssize_t size) except -1 nogil:
    """Make room for `size` items in all."""
    if unlikely(size > array.capacity):
        array.data = <int32_t*>grown(array.data, &array.capacity, size, sizeof(int32_t))
    return 0


cdef inline int append_int(Ints* array, int32_t value) except -1 nogil:
    reserve_ints(array, array.size + 1)
    array.data[array.size] = value
    array.size += 1
    return 0


cdef int fill_ints(Ints* array, Py_ssize_t size, int byte) except -1 nogil:
    """Resize the array to `size` items, and set them all to `byte`, which must be 0 or -1."""
    reserve_ints(array, size + 1)
    memset(array.data, byte, size * sizeof(int32_t))
    array.size = size
    return 0


cdef inline Py_ssize_t seek(
    const int32_t* keys, Py_ssize_t stride, Py_ssize_t count, int64_t wanted, Py_ssize_t* hint
) noexcept nogil:
    """Return the first index whose key is at least `wanted`, or `count`. The sorted keys lie `stride` integers apart.

    The search starts at `hint`, the previous answer, and doubles its step. So a series of rising `wanted` values costs
    about as much as one pass over the keys.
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
    """Append a number in decimal, padded with leading zeros to `least_digits`."""
    cdef uint8_t digits[20]  # enough for any 64-bit number
    cdef int count = 0
    while number or count < least_digits:
        count += 1
        digits[20 - count] = c'0' + number % 10
        number //= 10
    return append_bytes(buffer, digits + 20 - count, count)


cdef inline int append_str(Bytes* buffer, str text) except -1:
    """Append a str as UTF-8. Half of a surrogate pair becomes a question mark."""
    if PyUnicode_IS_ASCII(text):
        return append_bytes(buffer, PyUnicode_DATA(text), len(text))
    encoded = text.encode("utf-8", "replace")
    return append_slice(buffer, slice_of_bytes(encoded))
