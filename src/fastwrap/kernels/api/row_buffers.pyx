# Defines RowBuffers, which collects the rows of many pages in one encoding, with the counts for the report.
#
# Rows arrive on a tape (output/tape.pxd): a flat list of cells, each a value or a container under a numbered key of the
# schema. Records from Python are put on a tape too, so all rows are flattened, named and tallied (counted by key) here.
# Each row starts with its provenance, such as `_source` and `_url`. Only one thread may use the buffers.

cpdef enum Encoding:
    AS_OBJECTS, AS_JSON_LINES, AS_CSV, AS_XML, AS_ARROW, AS_PARQUET


cdef enum:  # the keys that every schema starts with
    RECORD_KEY, SOURCE_KEY, URL_KEY, DATE_KEY, OFFSET_KEY, TRUNCATED_KEY, PAGE_KEY


cdef int add_provenance(Tape* tape, PageBatch pages, const StoredPage* page) except -1:
    """Add the cells that say where a page came from, which each of its rows inherits."""
    cdef Cells* cells = &tape.inherited
    add_cell(cells, TEXT_CELL, SOURCE_KEY, tape.text.size, page.source_end - page.source_start)
    append_bytes(tape.text, pages.text.data + page.source_start, page.source_end - page.source_start)
    add_cell(cells, NULL_CELL if page.url_start < 0 else TEXT_CELL, URL_KEY,
             tape.text.size, page.url_end - page.url_start)
    append_slice(tape.text, pages.url_of(page))
    add_integer(cells, NULL_CELL if page.date == UNKNOWN else TIME_CELL, DATE_KEY, page.date)
    add_integer(cells, NULL_CELL if page.offset == UNKNOWN else INTEGER_CELL, OFFSET_KEY, page.offset)
    return add_integer(cells, BOOLEAN_CELL, TRUNCATED_KEY, page.truncated)


cdef Py_ssize_t drop_empty_rows(Tape* tape, Py_ssize_t leading) noexcept nogil:
    """Drop the rows that have no value, at any depth, after their `leading` cells. Return how many they were."""
    cdef Cell* kept_end = tape.rows.data
    cdef const Cell* row = tape.rows.data
    cdef const Cell* cell
    cdef const Cell* end
    cdef Py_ssize_t count = tape.row_count, _row
    for _row in range(count):
        cell, end = row + 1 + leading, after_values(row, 1)
        while cell != end and (is_container(cell) or is_blank_cell(cell)):
            cell += 1
        if cell == end:
            tape.row_count -= 1
        else:
            memmove(kept_end, row, (end - row) * sizeof(Cell))
            kept_end += end - row
        row = end
    tape.rows.size = kept_end - tape.rows.data
    return count - tape.row_count


cdef Py_ssize_t size_as_objects(const Cells* cells) noexcept nogil:
    """Return about how many bytes the cells take as Python objects."""
    cdef Py_ssize_t size = 64 * cells.size, index
    for index in range(cells.size):
        if cell_has_text(&cells.data[index]):
            size += cells.data[index].size
    return size


cdef bytes json_key(str name):
    """Return a name as a JSON string, followed by a colon and a space."""
    cdef Bytes text = Bytes(NULL, 0, 0), out = Bytes(NULL, 0, 0)
    try:
        append_str(&text, name)
        append_json_string(&out, contents(&text))
        return to_bytes(&out) + b": "
    finally:
        free(text.data)
        free(out.data)


@cython.final
@cython.internal
cdef class RowForm:
    """Holds a schema as the kernels need it, with the counts of its rows."""

    cdef object schema
    cdef bytes wrapper  # the wrapper's name, if the run has a folder of wrappers
    cdef list names  # of the schema's keys
    cdef list spelled_names  # the names as the output writes them; `keys` point into these
    cdef OutputKey* keys
    cdef Py_ssize_t levels  # how many keys lead from the record down to a row
    cdef list kept_keys  # the keys of further columns that every row inherits from its page, such as `_length`
    cdef Tallies tallies

    def __cinit__(self, schema, xml_keys, str wrapper):
        cdef Py_ssize_t index, key_count = len(schema.keys)
        self.schema, self.levels, self.wrapper = schema, len(schema.levels), wrapper.encode(errors="replace")
        self.names, self.kept_keys = [key.member.name for key in schema.keys], list(schema.kept_keys)
        self.spelled_names = [name for name, _ in xml_keys] or [json_key(name) for name in self.names]
        self.keys = <OutputKey*>resized(NULL, key_count, sizeof(OutputKey))
        for index in range(key_count):
            self.keys[index].name = slice_of_bytes(self.spelled_names[index])
            self.keys[index].many = schema.keys[index].member.many
            self.keys[index].role = xml_keys[index][1] if xml_keys else XML_ELEMENT
        self.tallies = Tallies(key_count)

    def __dealloc__(self):
        free(self.keys)


@cython.final
cdef class RowBuffers:
    cdef Encoding encoding
    cdef RowForm form  # of the rows in hand
    cdef dict forms  # by wrapper's name; a run with a single wrapper uses ""
    cdef object xml_keys
    cdef OutputColumn* columns
    cdef Py_ssize_t column_count
    cdef Bytes encoded  # the rows as JSON lines, CSV or XML
    cdef Py_ssize_t unfinished_writes  # each has run out of memory, and has left a part of a row in the buffers
    cdef list objects
    cdef Py_ssize_t object_bytes  # about how much memory `objects` takes
    cdef public Py_ssize_t full_size  # if not 0: the `size` at which a wrapper's extraction pauses
    cdef Tape tape  # for records that come from Python
    cdef Bytes tape_text
    cdef Tape changed  # for rows that come from `post`
    cdef Bytes changed_text
    cdef int64_t pages, page_bytes, rows, truncated, empty_rows
    cdef public bint skips_empty
    cdef list notes  # tuples of the count of rows so far, an event and its `once`: see `note`
    cdef public object post  # takes each row as a dict, and gives a dict or None
    cdef public object branch_for  # takes a wrapper's name, and gives its schema, and buffers of its own or None
    cdef dict branches  # by wrapper's name: the buffers that `branch_for` gave

    def __cinit__(self, schema, Encoding encoding, columns=(), xml_keys=()):
        """Make empty buffers.

        `columns` has each column's kind, subtree size and list depth. `xml_keys` has each key's name and role.
        """
        cdef Py_ssize_t index
        self.encoding, self.xml_keys, self.form = encoding, xml_keys, RowForm(schema, xml_keys, "")
        self.forms, self.branches, self.objects, self.notes = {"": self.form}, {}, [], []
        self.columns = <OutputColumn*>resized(NULL, len(columns), sizeof(OutputColumn))
        memset(self.columns, 0, len(columns) * sizeof(OutputColumn))
        self.column_count = len(columns)
        for index in range(self.column_count):
            self.columns[index].kind, self.columns[index].size, self.columns[index].list_depth = columns[index]
            clear_column(&self.columns[index])

    def __dealloc__(self):
        cdef Py_ssize_t index
        for index in range(self.column_count):
            free_column(&self.columns[index])
        free(self.columns)
        free(self.encoded.data)
        free(self.tape_text.data)
        free_tape(&self.tape)
        free(self.changed_text.data)
        free_tape(&self.changed)

    cdef RowBuffers branch(self, str wrapper):
        """Return the buffers for a wrapper's rows, set to its schema.

        If the wrapper has buffers of its own, pass them to `absorb` after each page.
        """
        cdef RowBuffers buffers
        if wrapper not in self.forms:
            schema, buffers = self.branch_for(wrapper)
            self.forms[wrapper] = RowForm(schema, self.xml_keys if buffers is None else buffers.xml_keys, wrapper)
            if buffers is not None:
                buffers.post, buffers.skips_empty, self.branches[wrapper] = self.post, self.skips_empty, buffers
                buffers.full_size = self.full_size
        buffers = self.branches.get(wrapper, self)
        buffers.form = self.forms[wrapper]
        return buffers

    cdef int absorb(self, RowBuffers branch) except -1:
        """Move a branch's counts and notes to these buffers. Its rows stay where they are."""
        if branch is not self:
            pages, page_bytes, rows, truncated, empty_rows, notes = branch.take_account()
            self.notes += [(self.rows + position, event, once) for position, event, once in notes]
            self.pages, self.page_bytes = self.pages + pages, self.page_bytes + page_bytes
            self.rows, self.truncated = self.rows + rows, self.truncated + truncated
            self.empty_rows += empty_rows
        return 0

    cdef int begin_rows(self, Tape* tape, PageBatch pages, Py_ssize_t number) except -1:
        """Give the tape the cells that each row of this page starts with."""
        cdef const StoredPage* page = pages.page(number)
        cdef int32_t key
        headers = None
        add_provenance(tape, pages, page)
        self.form.tallies.begin_page(pages.url_of(page))
        for key in self.form.kept_keys:
            if self.form.wrapper and self.form.names[key] == "_wrapper":
                add_cell(&tape.inherited, TEXT_CELL, key, tape.text.size, len(self.form.wrapper))
                append_slice(tape.text, slice_of_bytes(self.form.wrapper))
            elif self.form.names[key] == "_length":
                add_integer(&tape.inherited, INTEGER_CELL if page.stored_size else NULL_CELL, key, page.stored_size)
            else:
                name, columns = self.form.names[key], pages.kept.get(number, ())
                if name not in columns and headers is None:
                    headers = pages.headers_of(number)
                is_header = name not in columns and self.form.schema.keys[key].member.origin is Headers
                value = headers.get(name) if is_header else columns[name] if name in columns else None
                add_python_value(tape, self.form.schema.keys, key, value)
                tape.record.size -= 1
                add_cells(&tape.inherited, tape.record.data + tape.record.size, tape.record.data + tape.record.size + 1)
        return 0

    cdef int encode(self, Tape* tape) except -1 nogil:
        """Append the tape's rows to the buffers, in any encoding but AS_OBJECTS."""
        cdef const Cell* row = tape.rows.data
        cdef const OutputKey* keys = self.form.keys
        cdef Py_ssize_t _row
        tape.outer.size = 0
        self.unfinished_writes += 1
        for _row in range(tape.row_count):
            if self.encoding == AS_ARROW:
                row = append_arrow(self.columns, tape, keys, row)
            elif self.encoding == AS_PARQUET:
                row = append_parquet(self.columns, tape, keys, row, 0, -1)
            elif self.encoding == AS_JSON_LINES:
                row = append_json(&self.encoded, tape, keys, row)
                append_byte(&self.encoded, c'\n')
            elif self.encoding == AS_CSV:
                row = append_csv_fields(&self.encoded, self.columns, tape, keys, row)
                end_csv_line(&self.encoded)
            elif self.encoding == AS_XML:
                row = append_xml_row(&self.encoded, tape, keys, row)
            else:
                unknown_kind("encoding", self.encoding)
        self.unfinished_writes -= 1
        return 0

    cdef int write_changed(self, list rows) except -1:
        """Write the rows that `post` has returned, all or none, and return how many they are."""
        cdef Tape* tape = &self.changed
        for row in rows:
            if not isinstance(row, dict):
                raise TypeError(f"it must return a dict or None, not {type(row).__name__}")
        if self.encoding == AS_OBJECTS:
            self.objects += rows
        elif self.encoding == AS_JSON_LINES:
            lines = b"".join([json_line(plain_value(row)) for row in rows])
            append_slice(&self.encoded, slice_of_bytes(lines))
        else:
            numbers = {self.form.names[key]: key
                       for key in [*range(SOURCE_KEY, PAGE_KEY), *self.form.kept_keys, *self.form.schema.column_keys]}
            self.changed_text.size = 0
            begin_tape(tape, &self.changed_text)
            for row in map(plain_value, rows):
                for name in row.keys() - numbers.keys():
                    raise ValueError(f"the output has no column {name}; give the wrapper a field for it")
                add_cell(&tape.record, OBJECT_CELL, self.form.schema.row_key, 0, len(numbers))
                for name, number in numbers.items():
                    value = row.get(name, [] if self.form.keys[<int>number].many else None)
                    fit_keys(self.form.schema.keys, number, value)
                    add_python_member(tape, self.form.schema.keys, number, value)
            tape.record, tape.rows, tape.row_count = tape.rows, tape.record, len(rows)
            self.encode(tape)
        return len(rows)

    cdef int write(self, Tape* tape, const StoredPage* page) except -1:
        """Tally the rows of a flattened tape, pass them through `post`, and write them. `page` may be NULL."""
        cdef Py_ssize_t count
        self.form.tallies.add(tape, self.form.keys)
        if self.skips_empty:
            self.empty_rows += drop_empty_rows(tape, PAGE_KEY - SOURCE_KEY + len(self.form.kept_keys))
        count = tape.row_count
        if self.encoding == AS_OBJECTS:
            self.object_bytes += size_as_objects(&tape.rows)
        if self.post is not None and count:
            rows = read_objects(tape, &tape.rows, count, self.form.names)
            place = rows[0]["_source"], rows[0]["_offset"]
            try:
                count = self.write_changed([row for row in map(self.post, rows) if row is not None])
            except Exception as error:
                self.note(Fault(*place, f"post failed: {type(error).__name__}: {error}"))
                return 0
        elif self.encoding == AS_OBJECTS:
            self.objects += read_objects(tape, &tape.rows, count, self.form.names)
        else:
            with nogil:
                self.encode(tape)
        self.rows += count
        if page != NULL:
            self.pages += 1
            self.page_bytes += page.body.end - page.body.start
            self.truncated += page.truncated
        return 0

    cdef Tape* tape_of(self, record) except NULL:
        """Return the buffers' own tape, filled with a record from Python."""
        self.tape_text.size = 0
        begin_tape(&self.tape, &self.tape_text)
        add_python_value(&self.tape, self.form.schema.keys, RECORD_KEY, record)
        return &self.tape

    cdef int write_record(self, Tape* tape, const StoredPage* page) except -1:
        cdef Budget budget = Budget(0, 0, 0, 0, INT64_MAX, INT64_MAX, 0)
        flatten(tape, tape.record.data, self.form.levels, tape.inherited.size, 0, &budget)
        return self.write(tape, page)

    def add_record(self, page, record, remarks=()):
        """Add the rows of a record that was made in Python.

        `page` is a Capture or None. A remark is a key's number, its count of extra values and its count of mistyped
        values.
        """
        cdef PageBatch pages = PageBatch()
        cdef Tape* tape = self.tape_of(record)
        for key, extras, mistyped in remarks:
            remark(tape, key, EXTRAS, extras)
            remark(tape, key, MISTYPED, mistyped)
        if page is not None:
            pages.add(page)
            self.begin_rows(tape, pages, 0)
        self.write_record(tape, NULL if page is None else pages.page(0))

    def add_numbered(self, record, int64_t page_number):
        """Add the rows of a record with only `_page` for their provenance, and return how many they are."""
        cdef Tape* tape = self.tape_of(record)
        add_integer(&tape.inherited, INTEGER_CELL, PAGE_KEY, page_number)
        self.write_record(tape, NULL)
        return tape.row_count

    def add_empty_row(self, int64_t page_number):
        """Add a row of nulls but for `_page`, for Arrow."""
        cdef Py_ssize_t count = len(self.form.schema.columns), _column
        begin_tape(&self.tape, &self.tape_text)
        add_cell(&self.tape.rows, OBJECT_CELL, RECORD_KEY, 0, 1 + count)
        add_integer(&self.tape.rows, INTEGER_CELL, PAGE_KEY, page_number)
        for _column in range(count):
            add_cell(&self.tape.rows, NULL_CELL, RECORD_KEY, 0, 0)
        self.tape.row_count = 1
        self.write(&self.tape, NULL)

    def note(self, event, once=None):
        """Note an event, such as a skipped page. Of the events with the same `once`, a run reports only the first."""
        self.notes.append((self.rows, event, once))

    def refuse(self, page, error):
        """Note that a page has failed with an error."""
        self.note(Fault(page.source, page.offset, str(as_refusal(error))))

    cdef bint is_full(self) noexcept:
        return 0 < self.full_size <= self.size()

    cpdef Py_ssize_t size(self) noexcept:
        """Return about how many bytes are waiting to be taken."""
        cdef Py_ssize_t total = self.encoded.size + self.object_bytes, index
        cdef RowBuffers branch
        for branch in self.branches.values():
            total += branch.size()
        for index in range(self.column_count):
            total += self.columns[index].values.size + 4 * self.columns[index].offsets.size
            total += self.columns[index].repetitions.runs.size + self.columns[index].definitions.runs.size
        return total

    def take(self):
        """Return the waiting rows and empty the buffers.

        By encoding, the rows are dicts, bytes, a Parquet page for each leaf column, or each Arrow column's length,
        validity, offsets and values.
        """
        cdef Py_ssize_t index
        if self.unfinished_writes:
            raise MemoryError("there is not enough memory for the rows")
        if self.encoding == AS_OBJECTS:
            taken, self.objects, self.object_bytes = self.objects, [], 0
        elif self.encoding == AS_ARROW:
            taken = [column_buffers(&self.columns[index]) for index in range(self.column_count)]
        elif self.encoding == AS_PARQUET:
            taken = [parquet_page(&self.columns[index])
                     for index in range(self.column_count) if self.columns[index].size == 1]
        else:
            taken, self.encoded.size = to_bytes(&self.encoded), 0
        for index in range(self.column_count):
            clear_column(&self.columns[index])
        return taken

    def take_account(self):
        """Return and reset the counts of pages, their bytes, rows, truncated pages and empty rows, and the notes."""
        taken = self.pages, self.page_bytes, self.rows, self.truncated, self.empty_rows, self.notes
        self.pages = self.page_bytes = self.rows = self.truncated = self.empty_rows = 0
        self.notes = []
        return taken

    def tally(self, names_for):
        """Return the counts by key for the buffers' own schema and each wrapper's.

        `names_for` takes a schema, and gives the names of its keys.
        """
        cdef RowForm form
        return {name: form.tallies.named(names_for(form.schema)) for name, form in self.forms.items()}
