/* Byte-class primitives over 16 bytes. Bit i of a mask speaks of byte i. */
#ifndef FASTWRAP_SIMD_H
#define FASTWRAP_SIMD_H

#include <stdint.h>
#include <string.h>

#define FW_INLINE static inline __attribute__((always_inline))
#define fw_likely(condition) __builtin_expect(!!(condition), 1)
#define fw_unlikely(condition) __builtin_expect(!!(condition), 0)

#if defined(__SSE2__) && !defined(FASTWRAP_SCALAR)
#include <emmintrin.h>
#define FW_SIMD "sse2"
typedef __m128i fw_chunk;

FW_INLINE fw_chunk fw_load_whole(const uint8_t *p) { return _mm_loadu_si128((const __m128i *)p); }
FW_INLINE fw_chunk fw_equal(fw_chunk c, uint8_t byte) { return _mm_cmpeq_epi8(c, _mm_set1_epi8((char)byte)); }
FW_INLINE fw_chunk fw_signed_below(fw_chunk c, int8_t byte) { return _mm_cmplt_epi8(c, _mm_set1_epi8(byte)); }
FW_INLINE fw_chunk fw_either(fw_chunk a, fw_chunk b) { return _mm_or_si128(a, b); }
FW_INLINE uint32_t fw_mask(fw_chunk c) { return (uint32_t)_mm_movemask_epi8(c); }

#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(FASTWRAP_SCALAR)
#include <arm_neon.h>
#define FW_SIMD "neon"
typedef uint8x16_t fw_chunk;

FW_INLINE fw_chunk fw_load_whole(const uint8_t *p) { return vld1q_u8(p); }
FW_INLINE fw_chunk fw_equal(fw_chunk c, uint8_t byte) { return vceqq_u8(c, vdupq_n_u8(byte)); }
FW_INLINE fw_chunk fw_signed_below(fw_chunk c, int8_t byte) { return vcltq_s8(vreinterpretq_s8_u8(c), vdupq_n_s8(byte)); }
FW_INLINE fw_chunk fw_either(fw_chunk a, fw_chunk b) { return vorrq_u8(a, b); }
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

/* The first eight bytes, with byte 0 lowest. */
FW_INLINE uint64_t fw_low_word(fw_chunk c) {
    uint64_t word;
    memcpy(&word, &c, 8);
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

/* What decides where a tag ends, for 64 bytes. `low` is the bytes under '0' and outside ASCII. */
typedef struct { uint64_t quotes, equals, closers, low; } fw_tag_masks;

FW_INLINE void fw_classify_tag(const uint8_t *p, fw_tag_masks *out) {
    fw_tag_masks masks = {0, 0, 0, 0};
    for (int at = 0; at < 64; at += 16) {
        fw_chunk c = fw_load_whole(p + at);
        masks.quotes |= (uint64_t)fw_mask(fw_equal(c, '"')) << at;
        masks.equals |= (uint64_t)fw_mask(fw_equal(c, '=')) << at;
        masks.closers |= (uint64_t)fw_mask(fw_equal(c, '>')) << at;
        masks.low |= (uint64_t)fw_mask(fw_signed_below(c, '0')) << at;
    }
    *out = masks;
}

/* The index of the first `value` in items[from:to], or `to`. Compilers vectorise the inner loop. */
FW_INLINE int32_t fw_find_int(const int32_t *items, int32_t from, int32_t to, int32_t value) {
    for (; to - from >= 8; from += 8) {
        int32_t found = 0;
        for (int i = 0; i < 8; i++) found |= -(items[from + i] == value);
        if (found) break;
    }
    while (from < to && items[from] != value) from++;
    return from;
}

#endif
