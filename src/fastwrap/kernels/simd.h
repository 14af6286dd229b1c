/* Byte-class primitives over 16 bytes. Bit i of a mask speaks of byte i. */
#ifndef FASTWRAP_SIMD_H
#define FASTWRAP_SIMD_H

#include <stdint.h>
#include <string.h>

#define FW_INLINE static inline __attribute__((always_inline))
#define fw_likely(condition) __builtin_expect(!!(condition), 1)
#define fw_unlikely(condition) __builtin_expect(!!(condition), 0)

#ifdef __GLIBC__
#include <malloc.h>
#define fw_hold_on_to_memory() (mallopt(M_MMAP_THRESHOLD, 16 << 20), mallopt(M_TRIM_THRESHOLD, 32 << 20))
#else
#define fw_hold_on_to_memory()
#endif

/* Plain x86-64 has no instruction for this, and there the compiler's own version is a call into its library. */
FW_INLINE int fw_count_bits(uint64_t bits) {
#if defined(__x86_64__) && !defined(__POPCNT__)
    bits -= bits >> 1 & 0x5555555555555555ULL;
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56;
#else
    return __builtin_popcountll(bits);
#endif
}

#ifndef FASTWRAP_EXACT_BUFFERS
#define FASTWRAP_EXACT_BUFFERS 0
#endif

#if defined(__SSE2__) && !defined(FASTWRAP_SCALAR)
#include <emmintrin.h>
#define FW_SIMD "sse2"
typedef __m128i fw_chunk;

FW_INLINE fw_chunk fw_load_whole(const uint8_t *p) { return _mm_loadu_si128((const __m128i *)p); }
FW_INLINE fw_chunk fw_equal(fw_chunk c, uint8_t byte) { return _mm_cmpeq_epi8(c, _mm_set1_epi8((char)byte)); }
FW_INLINE fw_chunk fw_signed_below(fw_chunk c, int8_t byte) { return _mm_cmplt_epi8(c, _mm_set1_epi8(byte)); }
FW_INLINE fw_chunk fw_either(fw_chunk a, fw_chunk b) { return _mm_or_si128(a, b); }
FW_INLINE fw_chunk fw_both(fw_chunk a, fw_chunk b) { return _mm_and_si128(a, b); }
FW_INLINE fw_chunk fw_folded(fw_chunk c) { return _mm_or_si128(c, _mm_set1_epi8(32)); }
FW_INLINE uint32_t fw_mask(fw_chunk c) { return (uint32_t)_mm_movemask_epi8(c); }

#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(FASTWRAP_SCALAR)
#include <arm_neon.h>
#define FW_SIMD "neon"
typedef uint8x16_t fw_chunk;

FW_INLINE fw_chunk fw_load_whole(const uint8_t *p) { return vld1q_u8(p); }
FW_INLINE fw_chunk fw_equal(fw_chunk c, uint8_t byte) { return vceqq_u8(c, vdupq_n_u8(byte)); }
FW_INLINE fw_chunk fw_signed_below(fw_chunk c, int8_t byte) { return vcltq_s8(vreinterpretq_s8_u8(c), vdupq_n_s8(byte)); }
FW_INLINE fw_chunk fw_either(fw_chunk a, fw_chunk b) { return vorrq_u8(a, b); }
FW_INLINE fw_chunk fw_both(fw_chunk a, fw_chunk b) { return vandq_u8(a, b); }
FW_INLINE fw_chunk fw_folded(fw_chunk c) { return vorrq_u8(c, vdupq_n_u8(32)); }
FW_INLINE uint32_t fw_mask(fw_chunk c) {
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bits = vandq_u8(c, weights);
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

#else
#define FW_SIMD "scalar"
typedef struct { uint8_t bytes[16]; } fw_chunk;
#define FW_EACH(value) fw_chunk out; for (int i = 0; i < 16; i++) out.bytes[i] = (uint8_t)(value); return out

FW_INLINE fw_chunk fw_load_whole(const uint8_t *p) { FW_EACH(p[i]); }
FW_INLINE fw_chunk fw_equal(fw_chunk c, uint8_t byte) { FW_EACH(-(c.bytes[i] == byte)); }
FW_INLINE fw_chunk fw_signed_below(fw_chunk c, int8_t byte) { FW_EACH(-((int8_t)c.bytes[i] < byte)); }
FW_INLINE fw_chunk fw_either(fw_chunk a, fw_chunk b) { FW_EACH(a.bytes[i] | b.bytes[i]); }
FW_INLINE fw_chunk fw_both(fw_chunk a, fw_chunk b) { FW_EACH(a.bytes[i] & b.bytes[i]); }
FW_INLINE fw_chunk fw_folded(fw_chunk c) { FW_EACH(c.bytes[i] | 32); }
FW_INLINE uint32_t fw_mask(fw_chunk c) {
    uint32_t mask = 0;
    for (int i = 0; i < 16; i++) mask |= (uint32_t)(c.bytes[i] & 1) << i;
    return mask;
}
#endif

static __attribute__((noinline, cold)) fw_chunk fw_load_tail(const uint8_t *p, const uint8_t *limit) {
    uint8_t padded[16] = {0};
    if (p < limit) memcpy(padded, p, (size_t)(limit - p));
    return fw_load_whole(padded);
}

/* Bytes at and past `limit` read as NUL, so no input needs padding. */
FW_INLINE fw_chunk fw_load(const uint8_t *p, const uint8_t *limit) {
    return fw_likely(limit - p >= 16) ? fw_load_whole(p) : fw_load_tail(p, limit);
}

FW_INLINE void fw_store(uint8_t *p, fw_chunk c) { memcpy(p, &c, 16); }

/* Eight bytes, with byte 0 lowest. */
FW_INLINE uint64_t fw_load_word(const uint8_t *p) {
    uint64_t word;
    memcpy(&word, p, 8);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* ASCII whitespace as HTML defines it. */
FW_INLINE fw_chunk fw_spaces(fw_chunk c) {
    return fw_either(fw_either(fw_either(fw_equal(c, ' '), fw_equal(c, '\n')), fw_equal(c, '\t')),
                     fw_either(fw_equal(c, '\r'), fw_equal(c, '\f')));
}

/* What decides where a tag ends, for 64 bytes. `blanks` is spaces; `rare` is ', /, controls and non-ASCII. */
typedef struct { uint64_t quotes, equals, closers, blanks, rare; } fw_tag_masks;

FW_INLINE void fw_classify_narrow(const uint8_t *p, fw_tag_masks *out) {
    fw_tag_masks masks = {0, 0, 0, 0, 0};
    for (int at = 0; at < 64; at += 16) {
        fw_chunk c = fw_load_whole(p + at);
        masks.quotes |= (uint64_t)fw_mask(fw_equal(c, '"')) << at;
        masks.equals |= (uint64_t)fw_mask(fw_equal(c, '=')) << at;
        masks.closers |= (uint64_t)fw_mask(fw_equal(c, '>')) << at;
        masks.blanks |= (uint64_t)fw_mask(fw_equal(c, ' ')) << at;
        masks.rare |= (uint64_t)fw_mask(fw_either(fw_signed_below(c, ' '), fw_either(fw_equal(c, '\''), fw_equal(c, '/')))) << at;
    }
    *out = masks;
}

FW_INLINE uint64_t fw_parity_narrow(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
}

/* Three bytes of a word that is sought, with bit 5 set, and how far into the word the second and the third stand. */
typedef struct { uint8_t first, second, third; int second_at, third_at; } fw_probe;

FW_INLINE uint64_t fw_probe_narrow(const uint8_t *p, fw_probe probe) {
    uint64_t hits = 0;
    for (int at = 0; at < 64; at += 16)
        hits |= (uint64_t)fw_mask(fw_both(
            fw_equal(fw_folded(fw_load_whole(p + at)), probe.first),
            fw_both(fw_equal(fw_folded(fw_load_whole(p + at + probe.second_at)), probe.second),
                    fw_equal(fw_folded(fw_load_whole(p + at + probe.third_at)), probe.third)))) << at;
    return hits;
}

/* On x86-64 the tokenizer's loop is compiled a second time for AVX2, and the processor is asked at import. */
#if defined(__x86_64__) && !defined(FASTWRAP_SCALAR)
#include <immintrin.h>
#define FW_WIDE __attribute__((target("avx2,bmi,bmi2,pclmul")))
#define fw_has_wide() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul"))
#define FW_BITS(low, high) ((uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32)
#define FW_EQUAL(c, byte) _mm256_cmpeq_epi8(c, _mm256_set1_epi8(byte))
#define FW_RARE(c) (_mm256_cmpgt_epi8(_mm256_set1_epi8(' '), c) | FW_EQUAL(c | _mm256_set1_epi8(8), '/'))

static inline FW_WIDE void fw_classify_wide(const uint8_t *p, fw_tag_masks *out) {
    __m256i low = _mm256_loadu_si256((const __m256i *)p), high = _mm256_loadu_si256((const __m256i *)(p + 32));
    out->quotes = FW_BITS(FW_EQUAL(low, '"'), FW_EQUAL(high, '"'));
    out->equals = FW_BITS(FW_EQUAL(low, '='), FW_EQUAL(high, '='));
    out->closers = FW_BITS(FW_EQUAL(low, '>'), FW_EQUAL(high, '>'));
    out->blanks = FW_BITS(FW_EQUAL(low, ' '), FW_EQUAL(high, ' '));
    out->rare = FW_BITS(FW_RARE(low), FW_RARE(high));
}

#define FW_FOLDED_EQUAL(p, byte) FW_EQUAL(_mm256_loadu_si256((const __m256i *)(p)) | _mm256_set1_epi8(32), (char)(byte))
#define FW_PROBE(p) (FW_FOLDED_EQUAL(p, probe.first) & FW_FOLDED_EQUAL((p) + probe.second_at, probe.second) \
                     & FW_FOLDED_EQUAL((p) + probe.third_at, probe.third))

static inline FW_WIDE uint64_t fw_probe_wide(const uint8_t *p, fw_probe probe) {
    __m256i low = FW_PROBE(p), high = FW_PROBE(p + 32);
    return fw_likely(!_mm256_movemask_epi8(low | high)) ? 0 : FW_BITS(low, high);
}

static inline FW_WIDE uint64_t fw_parity_wide(uint64_t bits) {
    return (uint64_t)_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0));
}
#else
#define FW_WIDE
#define fw_has_wide() 0
#define fw_classify_wide fw_classify_narrow
#define fw_parity_wide fw_parity_narrow
#define fw_probe_wide fw_probe_narrow
#endif

/* Probes up to `count` blocks of 64 bytes, `step` apart. Returns the first block with hits, or NULL. */
#define FW_SEARCH(probe_block) \
    for (uint64_t found; count > 0; count--, p += step) \
        if ((found = probe_block(p, probe))) return *hits = found, p; \
    return NULL
static inline const uint8_t *fw_search_narrow(const uint8_t *p, long count, long step, fw_probe probe, uint64_t *hits) {
    FW_SEARCH(fw_probe_narrow);
}
static inline FW_WIDE const uint8_t *fw_search_wide(const uint8_t *p, long count, long step, fw_probe probe, uint64_t *hits) {
    FW_SEARCH(fw_probe_wide);
}
#define fw_search_blocks(wide, ...) ((wide) ? fw_search_wide(__VA_ARGS__) : fw_search_narrow(__VA_ARGS__))

static FW_WIDE int fw_scan_wide_tokens(void *scanner);
static FW_WIDE void fw_measure_wide_leaves(void *view);
static FW_WIDE void fw_compute_wide_outputs(const void *begun, const void *inputs, float *outputs);
#define fw_classify_tag(p, out, wide) ((wide) ? fw_classify_wide(p, out) : fw_classify_narrow(p, out))
#define fw_prefix_parity(bits, wide) ((wide) ? fw_parity_wide(bits) : fw_parity_narrow(bits))

/* Eight floats, which the compiler keeps in one register or two. A network's sums are a few of these side by side. */
typedef float fw_floats __attribute__((vector_size(32), aligned(4), may_alias));

/* Adds `count` rows of `width` floats to `start`, and stores the sums. `rows` is NULL for the first rows, and `factors`
   for factors of one. With `rectifies`, a negative sum becomes 0. */
FW_INLINE void fw_add_rows(float *sums, const float *start, int width, const float *table, const int32_t *rows,
                           const float *factors, int count, int rectifies) {
    typedef int32_t fw_float_bits __attribute__((vector_size(32)));
    fw_floats totals[4];
    for (int part = 0; part < width / 8; part++) totals[part] = ((const fw_floats *)start)[part];
    for (int index = 0; index < count; index++) {
        const fw_floats *row = (const fw_floats *)(table + width * (rows ? rows[index] : index));
        float factor = factors ? factors[index] : 1;
        for (int part = 0; part < width / 8; part++) totals[part] += row[part] * factor;
    }
    for (int part = 0; part < width / 8; part++) {
        fw_float_bits bits = (fw_float_bits)totals[part];
        ((fw_floats *)sums)[part] = (fw_floats)(rectifies ? bits & ~(bits >> 31) : bits);
    }
}

/* Which of 32 integers equal `value`. */
FW_INLINE uint32_t fw_equal_ints(const int32_t *items, int32_t value) {
    uint32_t mask = 0;
#if defined(__SSE2__) && !defined(FASTWRAP_SCALAR)
#define FW_FOUR(at) _mm_cmpeq_epi32(_mm_loadu_si128((const __m128i *)(items + (at))), _mm_set1_epi32(value))
    for (int at = 0; at < 32; at += 16)
        mask |= fw_mask(_mm_packs_epi16(_mm_packs_epi32(FW_FOUR(at), FW_FOUR(at + 4)),
                                        _mm_packs_epi32(FW_FOUR(at + 8), FW_FOUR(at + 12)))) << at;
#else
    uint8_t flags[32];
    for (int at = 0; at < 32; at++) flags[at] = (uint8_t)-(items[at] == value);
    mask = fw_mask(fw_load_whole(flags)) | fw_mask(fw_load_whole(flags + 16)) << 16;
#endif
    return mask;
}

#endif
