# Runs a network of the page model (page_model.pxd), and holds the model's weights for Python.
#
# A caller fills in `Inputs` and calls `run_network`. Inputs that are the same for a whole page are summed once, by
# `begin_network`. A network that has no weights yet gives zeros, which lets the fitting start from nothing.

cdef enum:
    MOST_MEASURES = 112
    MOST_WORDS = 96
    MODEL_LEXICONS = 3


cpdef enum:
    WEIGHT_SCALE = 2048


cdef struct Inputs:
    float measures[<int>MOST_MEASURES]
    uint64_t words[<int>MOST_WORDS]
    uint8_t groups[<int>MOST_WORDS]  # the WordGroup of each word
    int measure_count
    int word_count


cdef struct NetworkOnPage:
    const Network* network
    const Inputs* page  # only its words count
    float neurons[<int>NEURONS]  # the bias and the sum of those words


cdef inline void clear_inputs(Inputs* inputs, int measure_count) noexcept nogil:
    memset(inputs.measures, 0, measure_count * sizeof(float))
    inputs.measure_count, inputs.word_count = measure_count, 0


cdef inline void add_word(Inputs* inputs, int group, uint64_t word) noexcept nogil:
    if inputs.word_count < MOST_WORDS:
        inputs.words[inputs.word_count], inputs.groups[inputs.word_count] = word, group
        inputs.word_count += 1


cdef inline uint64_t word_of(Slice name) noexcept nogil:
    cdef uint64_t word = 0
    cdef int index
    for index in range(min(name.end - name.start, 8)):
        word |= <uint64_t>name.start[index] << 8 * index
    return word


cdef inline void add_flag(Inputs* inputs, const char* name) noexcept nogil:
    add_word(inputs, FLAG_WORD, word_of(slice_of_word(name)))


cdef inline float rough_log(float value) noexcept nogil:
    """Return roughly ln(1 + value). The result is linear between powers of two."""
    cdef int32_t bits
    value += 1
    memcpy(&bits, &value, 4)
    # A float's bits grow by 0x800000 with each doubling. 0x3F800000 is 1.0, and 0.6931 is ln 2.
    return (bits - 0x3F800000) * <float>(0.6931 / 0x800000)


cdef inline float signed_log(float value) noexcept nogil:
    return rough_log(value) if value >= 0 else -rough_log(-value)


cdef inline float logistic(float score) noexcept nogil:
    return 1 / (1 + expf(min(-score, 30)))


cdef inline int find_word_rows(const Network* network, const Inputs* inputs, int32_t* rows) noexcept nogil:
    """List the rows of the words that the network knows, and return how many there are."""
    cdef int index, count = 0
    for index in range(inputs.word_count):
        rows[count] = number_of_word(&network.words, inputs.groups[index], inputs.words[index])
        count += rows[count] != 0
    return count


cdef void begin_network(NetworkOnPage* begun, const Network* network, const Inputs* page) noexcept nogil:
    cdef int32_t rows[<int>MOST_WORDS]
    cdef int count
    begun.network, begun.page = network, page
    if network.rows != NULL:
        count = find_word_rows(network, page, rows)
        add_rows(begun.neurons, network.rows, NEURONS, network.rows, rows, NULL, count, False)


cdef inline void compute_outputs(const NetworkOnPage* begun, const Inputs* inputs, float* outputs) noexcept nogil:
    cdef const Network* network = begun.network
    cdef float neurons[<int>NEURONS]
    cdef int32_t rows[<int>MOST_WORDS]
    cdef int count = find_word_rows(network, inputs, rows), count_of_measures = network.measure_count
    add_rows(neurons, begun.neurons, NEURONS, network.rows + NEURONS, NULL, inputs.measures, count_of_measures, False)
    add_rows(neurons, neurons, NEURONS, network.rows, rows, NULL, count, True)
    add_rows(outputs, network.output_bias, OUTPUTS, network.output_rows[0], NULL, neurons, NEURONS, False)


cdef void compute_wide_outputs "fw_compute_wide_outputs"(
    const void* begun, const void* inputs, float* outputs
) noexcept nogil:
    """The same code, compiled for AVX2 (see simd.h). It does the same arithmetic in the same order."""
    compute_outputs(<const NetworkOnPage*>begun, <const Inputs*>inputs, outputs)


cdef tuple words_as_bytes(const Inputs* inputs):
    return (<const char*>inputs.words)[:8 * inputs.word_count], (<const char*>inputs.groups)[:inputs.word_count]


cdef int record_example(const NetworkOnPage* begun, const Inputs* inputs, int32_t node, Slice value) except -1 with gil:
    measures = (<const char*>inputs.measures)[:sizeof(float) * inputs.measure_count]
    example = node, slice_to_str(value), measures, words_as_bytes(inputs), words_as_bytes(begun.page)
    (<list>begun.network.examples).append(example)
    return 0


cdef int run_network(
    const NetworkOnPage* begun, const Inputs* inputs, int32_t node, Slice value, float* outputs
) except -1 nogil:
    """Compute OUTPUTS numbers. `node` and `value` say what the inputs describe, and are used only for fitting."""
    if unlikely(begun.network.examples != NULL):
        record_example(begun, inputs, node, value)
    if unlikely(begun.network.rows == NULL or begun.network.measure_count != inputs.measure_count):
        memset(outputs, 0, OUTPUTS * sizeof(float))
    elif WIDE:
        compute_wide_outputs(begun, inputs, outputs)
    else:
        compute_outputs(begun, inputs, outputs)
    return 0


cdef void read_weights(float* weights, const uint8_t* stored, Py_ssize_t count) noexcept:
    """Read weights that are stored as little-endian integers of 16 bits, in units of 1 / WEIGHT_SCALE."""
    cdef Py_ssize_t index
    for index in range(count):
        weights[index] = (<int8_t>stored[2 * index + 1] * 256 + stored[2 * index]) / <float>WEIGHT_SCALE


@cython.final
cdef class PageModel:
    """Holds the page model's word lists and networks."""

    cdef ModelWeights weights
    cdef dict examples  # keeps alive the lists that the networks point at

    def __cinit__(self, dict hints, list lexicons, bytes given_names):
        """`hints` has the words and `<tags>` of each hint, and `lexicons` a dict for each ModelLexicon.

        `given_names` are in lower case, with spaces between them.
        """
        cdef ModelWeights* weights = &self.weights
        cdef Py_ssize_t number, tag
        if len(hints) >= MOST_HINTS or len(lexicons) != MODEL_LEXICONS:
            raise ValueError("these are not the word lists of a page model")
        self.examples = {}
        hint_words = []
        for number, name in enumerate(map(str.encode, hints)):
            weights.hint_names[number] = word_of(slice_of_bytes(name))
            for word in map(str.encode, hints[name.decode()]):
                if word.startswith(b"<"):
                    word = word[1:-1]
                    tag = find_name(&known_names, slice_of_bytes(word))
                    weights.tag_hints[tag if tag > 0 else KNOWN_TAGS] |= 1ULL << number
                else:
                    hint_words.append((0, word, number + 1))
        fill_word_table(&weights.hint_words, hint_words)
        fill_word_table(&weights.given_names, [(0, word, 1) for word in given_names.split()])
        weights.lexicons = <Lexicon*>resized(NULL, MODEL_LEXICONS, sizeof(Lexicon))
        memset(weights.lexicons, 0, MODEL_LEXICONS * sizeof(Lexicon))
        for number in range(MODEL_LEXICONS):
            for phrase, value in lexicons[number].items():
                encoded = phrase.encode()
                add_phrase(&weights.lexicons[number], slice_of_bytes(encoded), value)

    def __dealloc__(self):
        cdef int index
        for index in range(NETWORKS):
            free(self.weights.networks[index].rows)
            free(self.weights.networks[index].words.slots)
        if self.weights.lexicons != NULL:
            for index in range(MODEL_LEXICONS):
                free_lexicon(&self.weights.lexicons[index])
        free(self.weights.lexicons)
        free(self.weights.hint_words.slots)
        free(self.weights.given_names.slots)

    def load(self, NetworkName name, list words, bytes packed):
        """Give a network its weights, while no wrapper is running. `words` are pairs of a WordGroup and bytes.

        `packed` holds the output bias, the output rows, the bias, and the rows of the measures and the words.
        """
        cdef Network* network = &self.weights.networks[<int>name]
        cdef const uint8_t* weights = packed
        cdef Py_ssize_t size = len(packed) // 2, first_row = (1 + NEURONS) * OUTPUTS
        cdef Py_ssize_t row_count = (size - first_row) // NEURONS
        cdef Py_ssize_t measure_count = row_count - 1 - len(words)
        if not 0 <= measure_count <= MOST_MEASURES or row_count > NUMBER_BITS or (
                first_row + row_count * NEURONS != size):
            raise ValueError("the weights are not for these words")
        network.measure_count = -1  # unusable, should an allocation fail
        fill_word_table(&network.words, [(*word, 1 + measure_count + number) for number, word in enumerate(words)])
        network.rows = <float*>resized(network.rows, row_count * NEURONS, sizeof(float))
        read_weights(network.output_bias, weights, OUTPUTS)
        read_weights(<float*>network.output_rows, weights + 2 * OUTPUTS, NEURONS * OUTPUTS)
        read_weights(network.rows, weights + 2 * first_row, row_count * NEURONS)
        network.measure_count = measure_count

    def record(self, NetworkName name, list examples):
        """From now on, append to `examples` what a network is asked, or stop doing so if that is None.

        An example is a node, a value, the measures, its words and the page's. Words are their bytes and their groups'.
        """
        self.examples[name] = examples
        self.weights.networks[<int>name].examples = NULL if examples is None else <PyObject*>examples
