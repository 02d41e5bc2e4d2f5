/* ysb <adevents.jsonl> <out.csv> <ads.csv>: views per campaign in 10 s tumbling windows, 5 s lag.
 *
 * The general parser takes any key order, spacing, escapes and nesting, and notes the shape
 * of the record: the literal text between its values. Following records are matched against
 * that shape, and go back to the general parser when they differ. UTF-8 is not validated.
 */
#include "csv.h"
#include <ctype.h>

enum { WINDOW = 10000, LAG = 5000, MAX_MEMBERS = 32 };
enum { AD_ID, EVENT_TYPE, EVENT_TIME, IGNORED };

/* The text before a value, as a 32-byte vector and the mask of the bytes that count. */
typedef struct {
    char text[32];
    uint32_t mask, size, field, is_string;
} Gap;

static struct Worker {
    Gap shape[MAX_MEMBERS + 1];
    size_t members, count, capacity;
    struct View {
        Str ad;
        int64_t time, clock;
        uint32_t campaign;
    } * views;
    int64_t clock; /* the latest event time of the chunk */
} __attribute__((aligned(64))) workers[THREADS];

static struct Ad {
    Str id;
    uint32_t campaign;
} * ads;
static size_t ad_mask, campaign_count;
static Str *campaigns;
static int64_t *counts[2], oldest = INT64_MIN, clock_ms = INT64_MIN, late; /* LAG < WINDOW: two are open */
static FILE *out;

INLINE struct Ad *ad_slot(Str id) {
    __m256i prefix = prefix32(id);
    for (size_t slot = hash32(0, prefix);; slot++) {
        struct Ad *ad = &ads[slot & ad_mask];
        if (!ad->id.p || (ad->id.n == id.n && !memcmp(ad->id.p, id.p, id.n))) return ad;
    }
}

/* The first quote, backslash or control character. The line's newline bounds the scan. */
INLINE char *string_stop(char *p) {
    for (;; p += 32) {
        __m256i v = load32(p), flipped = _mm256_xor_si256(v, _mm256_set1_epi8(2)); /* '"' becomes 0x20 */
        uint32_t bits = _mm256_movemask_epi8(
            _mm256_or_si256(_mm256_cmpeq_epi8(_mm256_min_epu8(flipped, _mm256_set1_epi8(0x20)), flipped),
                            _mm256_cmpeq_epi8(v, _mm256_set1_epi8('\\'))));
        if (bits) return p + _tzcnt_u32(bits);
    }
}

INLINE char *skip_space(char *p) {
    while (*p == ' ' || *p == '\t' || *p == '\r') p++;
    return p;
}

INLINE char *skip_digits(char *p) {
    while ((unsigned)(*p - '0') < 10) p++;
    return p;
}

static long hex4(const char *p) {
    long code = 0;
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)p[i])) return -1;
        code = code * 16 + (p[i] <= '9' ? p[i] - '0' : (p[i] | 32) - 'a' + 10);
    }
    return code;
}

/* Unescapes in place from the first backslash at p. Like the skippers, returns NULL on bad input. */
static char *unescape(char *p, Str *s) {
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char *to = p;
    while (*p != '"') {
        const char *escape;
        long code, low;
        if ((unsigned char)*p < ' ') return NULL;
        if (*p != '\\') {
            *to++ = *p++;
        } else if (p[1] && (escape = strchr(escapes, p[1]))) {
            *to++ = meanings[escape - escapes];
            p += 2;
        } else if (p[1] == 'u' && (code = hex4(p + 2)) >= 0) {
            p += 6;
            if (code >> 10 == 0x36 && p[0] == '\\' && p[1] == 'u' && (low = hex4(p + 2)) >> 10 == 0x37)
                code = 0x10000 + ((code & 1023) << 10) + (low & 1023), p += 6;
            int more = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
            *to++ = (char)("\0\xc0\xe0\xf0"[more] | code >> 6 * more);
            while (more--) *to++ = (char)(0x80 | (code >> 6 * more & 63));
        } else {
            return NULL;
        }
    }
    s->n = to - s->p;
    return p + 1;
}

INLINE char *read_string(char *p, Str *s) {
    if (*p++ != '"') return NULL;
    char *stop = string_stop(p);
    *s = (Str){p, stop - p};
    return LIKELY(*stop == '"') ? stop + 1 : unescape(stop, s);
}

static char *skip_value(char *p, int depth) {
    Str s;
    if (*p == '"') return read_string(p, &s);
    if (*p == '{' || *p == '[') {
        char close = *p == '{' ? '}' : ']';
        if (depth > 500) return NULL;
        if (*(p = skip_space(p + 1)) == close) return p + 1;
        for (;; p = skip_space(p + 1)) {
            if (close == '}') {
                if (!(p = read_string(p, &s)) || *(p = skip_space(p)) != ':') return NULL;
                p = skip_space(p + 1);
            }
            if (!(p = skip_value(p, depth + 1))) return NULL;
            if (*(p = skip_space(p)) != ',') return *p == close ? p + 1 : NULL;
        }
    }
    if (*p > '9') return !memcmp(p, "true", 4) || !memcmp(p, "null", 4) ? p + 4 : !memcmp(p, "false", 5) ? p + 5 : NULL;
    char *start = p += *p == '-';
    if ((p = *p == '0' ? p + 1 : skip_digits(p)) == start) return NULL;
    if (*p == '.') {
        start = p + 1;
        if ((p = skip_digits(start)) == start) return NULL;
    }
    if (*p == 'e' || *p == 'E') {
        start = p + 1 + (p[1] == '+' || p[1] == '-');
        if ((p = skip_digits(start)) == start) return NULL;
    }
    return p;
}

INLINE bool note_gap(Gap *gap, const char *from, const char *to, int field, bool is_string) {
    *gap = (Gap){.mask = _bzhi_u32(~0u, to - from), .size = to - from, .field = field, .is_string = is_string};
    memcpy(gap->text, from, 32);
    return to - from <= 32;
}

#define IS(s, word) ((s).n == sizeof(word) - 1 && !memcmp((s).p, word, sizeof(word) - 1))

static char *parse_general(struct Worker *w, char *p, Str *fields) {
    char *gap = p;
    size_t members = 0;
    bool learnable = true;
    w->members = 0;
    fields[AD_ID] = fields[EVENT_TYPE] = fields[EVENT_TIME] = (Str){p, 0};
    if (*(p = skip_space(p)) != '{') return NULL;
    do {
        Str key, value;
        char *key_start = skip_space(p + 1);
        if (!(p = read_string(key_start, &key))) return NULL;
        learnable &= key.p + key.n + 1 == p && members < MAX_MEMBERS;
        if (*(p = skip_space(p)) != ':') return NULL;
        int field = IS(key, "ad_id")        ? AD_ID
                    : IS(key, "event_type") ? EVENT_TYPE
                    : IS(key, "event_time") ? EVENT_TIME
                                            : IGNORED;
        char *start = skip_space(p + 1);
        bool is_string = *start == '"';
        if (!(p = is_string ? read_string(start, &value) : skip_value(start, 0))) return NULL;
        if (!is_string) value = (Str){start, p - start};
        if (field != IGNORED && is_string != (field != EVENT_TIME)) return NULL;
        fields[field] = value;
        learnable = learnable && note_gap(&w->shape[members++], gap, start + is_string, field, is_string);
        gap = p - is_string;
    } while (*(p = skip_space(p)) == ',');
    if (*p != '}' || *(p = skip_space(p + 1)) != '\n') return NULL;
    if (learnable && note_gap(&w->shape[members], gap, p + 1, IGNORED, false) && fields[AD_ID].n &&
        fields[EVENT_TYPE].n)
        w->members = members;
    return p + 1;
}

/* Returns NULL, having changed no text, unless the record has the shape of the last one. */
INLINE char *parse_shaped(const struct Worker *w, char *p, Str *fields) {
    if (UNLIKELY(!w->members)) return NULL;
    for (const Gap *gap = w->shape, *last = gap + w->members;; gap++) {
        if (UNLIKELY(~equal_bits(load32(p), load32(gap->text)) & gap->mask)) return NULL;
        char *start = p += gap->size;
        if (gap == last) return p;
        if (gap->is_string) {
            p = string_stop(p); /* the next gap begins with the closing quote */
        } else {
            __m256i v = _mm256_sub_epi8(load32(p), _mm256_set1_epi8('0'));
            p += _tzcnt_u32(~equal_bits(_mm256_min_epu8(v, _mm256_set1_epi8(9)), v));
            if (UNLIKELY(p == start || (*start == '0' && p > start + 1))) return NULL;
        }
        fields[gap->field] = (Str){start, p - start};
    }
}

static Outcome parse(int thread, char *text, size_t size) {
    struct Worker *w = &workers[thread];
    if (w->capacity < size / 16 + 1) w->views = resize(w->views, (w->capacity = size / 8 + 1) * sizeof *w->views);
    size_t count = 0;
    int64_t clock = INT64_MIN, time;
    for (char *p = text, *next; p < text + size; p = next) {
        Str fields[IGNORED + 1];
        if (!(next = parse_shaped(w, p, fields)) && !(next = parse_general(w, p, fields))) return MALFORMED;
        if (!parse_int(fields[EVENT_TIME], &time)) return MALFORMED;
        clock = time > clock ? time : clock;
        w->views[count] = (struct View){fields[AD_ID], time, clock, 0};
        count += is_word4(fields[EVENT_TYPE], "view");
    }
    w->count = 0;
    w->clock = clock;
    for (size_t i = 0; i < count; i++) {
        const struct Ad *ad = ad_slot(w->views[i].ad);
        w->views[i].campaign = ad->campaign;
        if (ad->id.p) w->views[w->count++] = w->views[i];
    }
    return PARSED;
}

static void fire(int64_t window) {
    for (size_t i = 0; i < campaign_count; i++) {
        if (!counts[window & 1][i]) continue;
        fprintf(out, "%lld,", (long long)window * WINDOW);
        put_field(out, campaigns[i]);
        fprintf(out, "%lld\n", (long long)counts[window & 1][i]);
        counts[window & 1][i] = 0;
    }
}

INLINE void advance(int64_t clock) {
    if (clock <= clock_ms) return;
    int64_t first_open = floor_div((clock_ms = clock) - LAG, WINDOW);
    if (first_open > oldest) fire(oldest);
    if (first_open > oldest + 1) fire(oldest + 1);
    oldest = first_open;
}

static void commit(int thread) {
    const struct Worker *w = &workers[thread];
    for (const struct View *view = w->views; view < w->views + w->count; view++) {
        advance(view->clock);
        int64_t window = floor_div(view->time, WINDOW);
        if (window < oldest)
            late++;
        else
            counts[window & 1][view->campaign]++;
    }
    advance(w->clock);
}

static void load_ads(char **argv) {
    size_t where[2];
    Str buffer = {0};
    Csv csv = {0};
    open_input((char *[]){argv[0], argv[3]});
    size_t columns = csv_header((const char *[]){"ad_id", "campaign_id"}, where, 2);
    if (input.first >= input.size) die("no ads");
    Str text = read_lines(&buffer, input.first, input.size);
    if (csv_index(&csv, text.p, text.n, columns) != PARSED || !csv.rows) die("malformed ads");
    for (ad_mask = 1; ad_mask < 8 * csv.rows; ad_mask += ad_mask + 1) continue;
    ads = calloc(ad_mask + 1, sizeof *ads);
    campaigns = calloc(csv.rows, sizeof *campaigns);
    for (int i = 0; i < 2; i++) counts[i] = calloc(csv.rows, sizeof **counts);
    if (!ads || !campaigns || !counts[0] || !counts[1]) die("out of memory");
    for (size_t row = 0; row < csv.fields; row += columns) {
        Str id = copy_str(csv_field(&csv, row + where[0])), campaign = csv_field(&csv, row + where[1]);
        size_t i = 0;
        while (i < campaign_count && (campaigns[i].n != campaign.n || memcmp(campaigns[i].p, campaign.p, campaign.n)))
            i++;
        if (i == campaign_count) campaigns[campaign_count++] = copy_str(campaign);
        *ad_slot(id) = (struct Ad){id, i};
    }
    close(input.fd);
    free(buffer.p);
    free(csv.ends);
    input.first = 0;
}

int main(int argc, char **argv) {
    if (argc != 4) die("usage: ysb <adevents.jsonl> <out.csv> <ads.csv>");
    load_ads(argv);
    open_input(argv);
    if (!(out = fopen(argv[2], "w"))) die("cannot create the output");
    run(true);
    fire(oldest);
    fire(oldest + 1);
    if (late) fprintf(stderr, "%lld late events dropped\n", (long long)late);
    return fclose(out) != 0;
}
