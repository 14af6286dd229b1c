# Sends each page to the wrapper that it is for. A page is flattened once, however many are asked about it.

@cython.final
cdef class Anchors:
    """Words of attributes, each with the wrappers that need it. One pass finds which a page has, in any case."""

    cdef Names attributes, words
    cdef list word_owners

    def __cinit__(self, anchors):
        """Each is an attribute, a word and an owner."""
        self.word_owners = []
        for attribute, word, owner in anchors:
            number = intern_name(&self.attributes, slice_of_bytes(attribute))
            spelled = number.to_bytes(4, "little") + word.lower()
            number = intern_name(&self.words, slice_of_bytes(spelled))
            if number == len(self.word_owners):
                self.word_owners.append([])
            self.word_owners[number].append(owner)

    def __dealloc__(self):
        free_names(&self.attributes)
        free_names(&self.words)

    cdef int look_up(self, int32_t attribute, Slice value, Bytes* spelled, Ints* found) except -1 nogil:
        cdef Slice word
        cdef Py_ssize_t index
        cdef int32_t number
        while next_word(&value, &word):
            spelled.size = 0
            for index in range(4):
                append_byte(spelled, attribute >> 8 * index)
            reserve_bytes(spelled, word.end - word.start)
            for index in range(word.end - word.start):
                write_byte(spelled, lowered(word.start[index]))
            number = find_name(&self.words, contents(spelled))
            if number >= 0:
                append_int(found, number)
        return 0

    cdef int find(self, const Tree* tree, Bytes* value, Bytes* spelled, Ints* found) except -1 nogil:
        cdef AttributeCursor cursor
        cdef Attribute attribute
        cdef int32_t node, number
        for node in range(tree.nodes.count):
            if tree.nodes.tag[node] == T_LEAF or not tree.nodes.attributes[node]:
                continue
            cursor = attributes_at(tree, tree.nodes.attributes[node])
            while next_attribute(&cursor, &attribute):
                for number in range(self.attributes.ends.size):
                    if same_name(attribute.name, name_at(&self.attributes, number)):
                        value.size = 0
                        append_value(value, attribute.value, cursor.limit)
                        self.look_up(number, contents(value), spelled, found)
        return 0

    cdef set owners_on(self, const Tree* tree):
        cdef Bytes value = Bytes(NULL, 0, 0), spelled = Bytes(NULL, 0, 0)
        cdef Ints found = Ints(NULL, 0, 0)
        cdef Py_ssize_t index
        try:
            with nogil:
                self.find(tree, &value, &spelled, &found)
            numbers = {found.data[index] for index in range(found.size)}
            return {owner for number in numbers for owner in self.word_owners[number]}
        finally:
            free(value.data)
            free(spelled.data)
            free(found.data)

    def owners(self, FlatPage page not None):
        return self.owners_on(&page.tree)


@cython.final
cdef class ScannedPage:
    """The page in hand, for the function that chooses its wrapper. It is flattened when it is first asked about."""

    cdef Workspace workspace
    cdef PageBatch pages
    cdef Py_ssize_t number
    cdef bint is_flat

    cdef const Tree* tree(self) except NULL:
        if self.workspace is None:
            raise ValueError("this page is gone")
        if not self.is_flat:
            take_stored(self.workspace, self.pages, self.number)
            flatten_decoded(self.workspace)
            self.is_flat = True
        return &self.workspace.tree

    def owners(self, Anchors anchors not None):
        """Of the anchors that it has."""
        return anchors.owners_on(self.tree())

    def record(self, Engine engine not None):
        cdef const Tree* tree = self.tree()
        cdef Workspace workspace = self.workspace
        with nogil:
            run_program(workspace, &engine.program, tree, TO_TAPE, 0)
        return read_objects(&workspace.recorder.tape, &workspace.recorder.tape.record, 1, engine.names)[0]

    cdef int extract(self, Engine engine, RowBuffers rows) except -1:
        cdef Workspace workspace = self.workspace
        cdef Program program = engine.program
        program.counts_extras = True
        if self.is_flat:
            with nogil:
                run_program(workspace, &program, &workspace.tree, TO_TAPE, 0)
        else:
            process_stored(workspace, &program, self.pages, self.number)
        rows.begin_rows(&workspace.recorder.tape, self.pages, self.number)
        return make_rows(workspace, engine.levels)


def extract_routed(PageBatch pages not None, RowBuffers rows not None, Py_ssize_t first, limits, choose):
    """`choose` takes a page's URL, its host and a ScannedPage. It gives a wrapper's name and engine, or None.

    As in `Engine.extract`, the work pauses when the buffers are full. Returns the number of the next page, and the
    numbers of the pages for which `choose` gave None.
    """
    cdef Budget budget
    cdef ScannedPage page = ScannedPage()
    cdef RowBuffers branch = None
    cdef Slice url
    cdef list left = []
    allow(&budget, limits)
    page.pages = pages
    for page.number in range(max(first, 0), len(pages)):
        if page.number > first and branch is not None and branch.is_full():
            return page.number, left
        url = pages.url_of(pages.page(page.number))
        page.workspace, page.is_flat = borrow_workspace(&budget), False
        try:
            chosen = choose(slice_to_str(url), slice_to_str(host_of(url)).lower(), page)
            if chosen is None:
                left.append(page.number)
                continue
            branch = rows.branch(chosen[0])
            page.extract(<Engine?>chosen[1], branch)
        except BaseException as error:
            rows.refuse(pages[page.number], error)
        else:
            branch.write(&page.workspace.recorder.tape, pages.page(page.number))
            rows.absorb(branch)
        finally:
            give_back(page.workspace)
            page.workspace = None
    return len(pages), left
