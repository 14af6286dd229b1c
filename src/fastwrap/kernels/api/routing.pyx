# Sends each page of a batch to the wrapper that it is for, when a run has several wrappers.
#
# Python chooses the wrapper, by the page's URL or by its anchors. An anchor is a word in an attribute, such as a class,
# and its owners are the wrappers that need it. A page is parsed once, however many wrappers are asked about it.

@cython.final
cdef class Anchors:
    """Holds words of attributes, each with the wrappers that need it.

    One pass finds which words a page has, whatever the case of their letters.
    """

    cdef Names attributes, words  # a key of `words` is the attribute's number in four bytes, then the lower-case word
    cdef list word_owners  # for each of `words`, a list of its owners

    def __cinit__(self, anchors):
        """Take the anchors as tuples of an attribute, a word and an owner."""
        self.word_owners = []
        for attribute, word, owner in anchors:
            number = intern_name(&self.attributes, slice_of_bytes(attribute))
            key = number.to_bytes(4, "little") + word.lower()
            number = intern_name(&self.words, slice_of_bytes(key))
            if number == len(self.word_owners):
                self.word_owners.append([])
            self.word_owners[number].append(owner)

    def __dealloc__(self):
        free_names(&self.attributes)
        free_names(&self.words)

    cdef int look_up(self, int32_t attribute, Slice value, Bytes* key, Ints* found) except -1 nogil:
        """Append the number of each anchor among the words of an attribute's value. `key` is scratch space."""
        cdef Slice word
        cdef Py_ssize_t index
        cdef int32_t number
        while next_word(&value, &word):
            key.size = 0
            for index in range(4):
                append_byte(key, attribute >> 8 * index)
            reserve_bytes(key, word.end - word.start)
            for index in range(word.end - word.start):
                write_byte(key, lowered(word.start[index]))
            number = find_name(&self.words, contents(key))
            if number >= 0:
                append_int(found, number)
        return 0

    cdef int find(self, const Tree* tree, Bytes* value, Bytes* key, Ints* found) except -1 nogil:
        """Append the number of each anchor that a tree has. `value` and `key` are scratch space."""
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
                        self.look_up(number, contents(value), key, found)
        return 0

    cdef set owners_on(self, const Tree* tree):
        cdef Bytes value = Bytes(NULL, 0, 0), key = Bytes(NULL, 0, 0)
        cdef Ints found = Ints(NULL, 0, 0)
        cdef Py_ssize_t index
        try:
            with nogil:
                self.find(tree, &value, &key, &found)
            numbers = {found.data[index] for index in range(found.size)}
            return {owner for number in numbers for owner in self.word_owners[number]}
        finally:
            free(value.data)
            free(key.data)
            free(found.data)

    def owners(self, FlatPage page not None):
        return self.owners_on(&page.tree)


@cython.final
cdef class ScannedPage:
    """Stands for the page in hand while its wrapper is chosen. The page is parsed when it is first asked about."""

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
        """Return the owners of the anchors that the page has."""
        return anchors.owners_on(self.tree())

    def record(self, Engine engine not None):
        cdef const Tree* tree = self.tree()
        cdef Workspace workspace = self.workspace
        with nogil:
            run_program(workspace, &engine.program, tree, TO_TAPE, 0)
        return read_objects(&workspace.recorder.tape, &workspace.recorder.tape.record, 1, engine.names)[0]

    cdef int extract(self, Engine engine, RowBuffers rows) except -1:
        """Run an engine on the page, and leave its rows on the workspace's tape."""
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
    """Add the rows of the pages from `first` on, each by the wrapper that `choose` picks, until the buffers are full.

    `choose` takes a page's URL, its host and a ScannedPage, and gives a wrapper's name and engine, or None. Return the
    number of the next page, and the numbers of the pages for which `choose` gave None.
    """
    cdef Budget budget
    cdef ScannedPage page = ScannedPage()
    cdef RowBuffers branch = None
    cdef Slice url
    cdef list unrouted = []
    allow(&budget, limits)
    page.pages = pages
    for page.number in range(max(first, 0), len(pages)):
        if page.number > first and branch is not None and branch.is_full():
            return page.number, unrouted
        url = pages.url_of(pages.page(page.number))
        page.workspace, page.is_flat = borrow_workspace(&budget), False
        try:
            chosen = choose(slice_to_str(url), slice_to_str(host_of(url)).lower(), page)
            if chosen is None:
                unrouted.append(page.number)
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
    return len(pages), unrouted
