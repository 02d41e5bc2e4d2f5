/* A run of pieces is split at its loosest joints, and each part is laid out in turn. Joints break together, if the
 * author broke one of them or the line would be too long. Every break that is added is of a kind that is kept, and a
 * break never makes a line longer, so a second pass decides as the first did.
 *
 * Each function writes the pieces [first, end), or one pair of brackets. Its caller has written the gap before them. */
#include "compiler/format/layout.h"

#include "compiler/format/page.h"

/* Brackets around so little, such as `(2)` or `(.ts)`, are not opened up to make a line shorter. */
enum { FEW_PIECES = 2 };

static void lay_run(Page *page, size_t first, size_t end);

static Piece *piece_at(const Page *page, size_t at) { return &page->pieces->items[at]; }

/* The next piece of the same run: past brackets, and from an `if` to its `else`. */
static size_t step(const Page *page, size_t at) {
    const Piece *piece = piece_at(page, at);
    if (piece->joint == JOINT_IF) return piece_at(page, piece->partner)->partner;
    return piece_opens(piece) ? piece->partner + 1 : at + 1;
}

static size_t find_joint(const Page *page, size_t first, size_t end, Joint joint) {
    while (first < end && piece_at(page, first)->joint != joint) first = step(page, first);
    return first;
}

static Joint loosest_joint(const Page *page, size_t first, size_t end) {
    Joint loosest = JOINT_NONE;
    for (size_t at = first; at < end; at = step(page, at))
        if (piece_at(page, at)->joint < loosest) loosest = piece_at(page, at)->joint;
    return loosest;
}

/* Measuring. */

static bool has_break(const Page *page, size_t first, size_t end) {
    for (size_t at = first + 1; at < end; at++)
        if (piece_at(page, at)->breaks) return true;
    return false;
}

static bool can_open_up(const Page *page, size_t at) {
    const Piece *piece = piece_at(page, at);
    return token_opens(piece->kind) && piece->partner - at - 1 > (piece->joint == JOINT_BODY ? 0 : FEW_PIECES);
}

static bool can_break_before(const Page *page, size_t at) {
    const Piece *previous = piece_at(page, at - 1);
    return can_open_up(page, at - 1) || previous->joint == JOINT_HANG || previous->kind == TOKEN_COMMA ||
           previous->is_branch || piece_is_operator(piece_at(page, at));
}

/* Whether the first line of the run, written from here, is too long with what must follow it on that line. */
static bool overflows(const Page *page, size_t first, size_t end) {
    size_t column = page->column + piece_at(page, first)->width;
    for (size_t at = first + 1; column <= PAGE_WIDTH; at++) {
        const Piece *piece = piece_at(page, at);
        if (piece->breaks || (at >= end && can_break_before(page, at))) return false;
        column += piece->spaces + piece->width;
    }
    return true;
}

/* The same for a run whose gap is still to be written. */
static bool overflows_after_gap(const Page *page, size_t first, size_t end) {
    Page ahead = *page;
    ahead.column += piece_at(page, first)->spaces;
    return overflows(&ahead, first, end);
}

static void lay_after_gap(Page *page, size_t first, size_t end, size_t indent) {
    page_gap(page, first, indent);
    lay_run(page, first, end);
}

/* Bodies. */

static void lay_items(Page *page, size_t first, size_t end, size_t indent, bool on_own_lines) {
    for (size_t at = first; at < end; at = step(page, at))
        if (on_own_lines && piece_at(page, at)->starts_item) piece_at(page, at)->breaks = true;
    while (first < end) {
        size_t next = step(page, first);
        while (next < end && !piece_at(page, next)->starts_item) next = step(page, next);
        lay_after_gap(page, first, next, indent);
        first = next;
    }
}

static void lay_body(Page *page, size_t open, size_t indent) {
    size_t close = piece_at(page, open)->partner;
    bool is_open = has_break(page, open, close + 1) || (can_open_up(page, open) && overflows(page, open, close + 1));
    piece_at(page, close)->breaks = is_open;
    page_piece(page, open);
    lay_items(page, open + 1, close, indent + PAGE_INDENT, is_open);
    page_gap(page, close, indent);
    page_piece(page, close);
}

/* A heading and its body, and then any `else` with its own. */
static void lay_bodies(Page *page, size_t first, size_t end) {
    size_t indent = page->indent;
    while (first < end) {
        size_t open = find_joint(page, first, end, JOINT_BODY);
        lay_run(page, first, open);
        page_gap(page, open, indent);
        lay_body(page, open, indent);
        first = step(page, open);
        if (first < end) page_gap(page, first, indent);
    }
}

/* Lists in brackets. */

/* Past the comma that ends the entry. */
static size_t next_entry(const Page *page, size_t at, size_t close) {
    while (at < close && piece_at(page, at)->kind != TOKEN_COMMA) at = step(page, at);
    return at < close ? at + 1 : close;
}

static bool has_broken_entries(const Page *page, size_t open) {
    size_t close = piece_at(page, open)->partner;
    for (size_t at = open + 1; at < close; at = next_entry(page, at, close))
        if (piece_at(page, at)->breaks) return true;
    return false;
}

/* In `f({ ... })`, `f([ ... ])` and `f(x => { ... })`, the inner brackets open up for both. */
static bool hugs(const Page *page, size_t open) {
    size_t close = piece_at(page, open)->partner, inner = open + 1;
    if (piece_at(page, open)->kind != TOKEN_OPEN_PAREN) return false;
    if (piece_at(page, inner + 1)->kind == TOKEN_FAT_ARROW) inner += 2;
    TokenKind kind = piece_at(page, inner)->kind;
    return (kind == TOKEN_OPEN_BRACE || kind == TOKEN_OPEN_BRACKET) && step(page, inner) == close;
}

/* Such a list fills its lines. */
static bool is_list_of_scalars(const Page *page, size_t open) {
    size_t close = piece_at(page, open)->partner;
    for (size_t at = open + 1; at < close; at = next_entry(page, at, close)) {
        size_t after = at + 1 + (piece_at(page, at)->kind == TOKEN_MINUS);
        if (after < close && piece_at(page, after)->kind != TOKEN_COMMA) return false;
    }
    return piece_at(page, open)->kind == TOKEN_OPEN_BRACKET;
}

/* Entries that the author grouped into lines stay so. */
static void open_up(const Page *page, size_t open) {
    size_t close = piece_at(page, open)->partner;
    if (!has_broken_entries(page, open) && !is_list_of_scalars(page, open))
        for (size_t at = open + 1; at < close; at = next_entry(page, at, close)) piece_at(page, at)->breaks = true;
    piece_at(page, open + 1)->breaks = piece_at(page, close)->breaks = true;
}

static void lay_brackets(Page *page, size_t open) {
    size_t close = piece_at(page, open)->partner, indent = page->indent;
    bool is_open = piece_at(page, close)->breaks || has_broken_entries(page, open) ||
                   (can_open_up(page, open) && !hugs(page, open) && overflows(page, open, close + 1));
    if (is_open) open_up(page, open);
    page_piece(page, open);
    for (size_t at = open + 1, next; at < close; at = next) {
        next = next_entry(page, at, close);
        if (is_open && overflows_after_gap(page, at, next)) piece_at(page, at)->breaks = true;
        lay_after_gap(page, at, next, indent + PAGE_INDENT);
    }
    page_gap(page, close, indent);
    page_piece(page, close);
}

/* Expressions. */

/* A run with no joint. Only a comment can break it outside its brackets. */
static void lay_plain(Page *page, size_t first, size_t end) {
    size_t indent = page->indent + PAGE_INDENT;
    for (size_t at = first; at < end; at = step(page, at)) {
        if (at > first) page_gap(page, at, indent);
        if (piece_opens(piece_at(page, at)))
            lay_brackets(page, at);
        else
            page_piece(page, at);
    }
}

/* A word such as `=` and the value after it. Brackets and pipelines start on its line, and other values move down whole
 * before they are split. */
static void lay_hanging(Page *page, size_t word, size_t end, size_t indent) {
    size_t value = word + 1;
    Joint joint = loosest_joint(page, value, end);
    bool starts_here = joint == JOINT_NONE || joint == JOINT_PIPE || joint == JOINT_HANG;
    page_piece(page, word);
    if (overflows_after_gap(page, value, starts_here ? value : end)) piece_at(page, value)->breaks = true;
    lay_after_gap(page, value, end, indent + PAGE_INDENT);
}

static void lay_definition(Page *page, size_t first, size_t end) {
    size_t sign = find_joint(page, first, end, JOINT_HANG), indent = page->indent;
    lay_run(page, first, sign);
    page_gap(page, sign, indent + PAGE_INDENT);
    lay_hanging(page, sign, end, indent);
}

static void lay_chain(Page *page, size_t first, size_t end, Joint joint) {
    size_t head_end = find_joint(page, first, end, joint), indent = page->indent + PAGE_INDENT;
    bool is_broken = overflows(page, first, end);
    for (size_t at = head_end; at < end; at = find_joint(page, at + 1, end, joint))
        is_broken |= piece_at(page, at)->breaks;
    for (size_t at = head_end; at < end; at = find_joint(page, at + 1, end, joint))
        piece_at(page, at)->breaks = is_broken;

    /* Brackets in the head of a pipeline close in line with its steps. */
    if (is_broken && joint == JOINT_PIPE && !piece_at(page, first)->breaks) page->indent = indent;
    lay_run(page, first, head_end);
    for (size_t at = head_end, next; at < end; at = next) {
        next = find_joint(page, at + 1, end, joint);
        page_gap(page, at, indent);
        page_piece(page, at);
        lay_after_gap(page, at + 1, next, indent);
    }
}

static bool is_if(const Page *page, size_t at) { return piece_at(page, at)->joint == JOINT_IF; }

/* Its last two branches may have several lines without breaking it: `if c then { ... } else { ... }`. */
static bool is_ladder_broken(const Page *page, size_t first, size_t last_if) {
    while (is_if(page, step(page, last_if) + 1)) last_if = step(page, last_if) + 1;
    size_t last_then = piece_at(page, last_if)->partner;
    return has_break(page, first, last_then + 2) || piece_at(page, step(page, last_if))->breaks;
}

/* A ladder of `if`, `then` and `else`. Each `else` stands under the first `if` if that starts its line. */
static void lay_choice(Page *page, size_t first, size_t end) {
    size_t start = find_joint(page, first, end, JOINT_IF), indent = page->indent;
    bool starts_line = start == first && piece_at(page, first)->breaks;
    bool is_broken = overflows(page, first, end) || is_ladder_broken(page, first, start);
    size_t else_indent = starts_line ? indent : indent + PAGE_INDENT;
    for (size_t at = start; is_if(page, at); at = step(page, at) + 1)
        piece_at(page, step(page, at))->breaks = is_broken;

    lay_run(page, first, start);
    if (start > first) page_gap(page, start, indent + PAGE_INDENT);
    for (size_t at = start;;) {
        size_t then = piece_at(page, at)->partner, otherwise = step(page, at);
        indent = page->indent;
        page_piece(page, at);
        lay_after_gap(page, at + 1, then, indent + PAGE_INDENT);
        page_gap(page, then, indent + PAGE_INDENT);
        lay_hanging(page, then, otherwise, page->indent);
        page_gap(page, otherwise, piece_at(page, then)->breaks ? indent + PAGE_INDENT : else_indent);
        at = otherwise + 1;
        if (!is_if(page, at)) return lay_hanging(page, otherwise, end, page->indent);
        page_piece(page, otherwise);
        page_gap(page, at, else_indent);
    }
}

static void lay_run(Page *page, size_t first, size_t end) {
    Joint joint = loosest_joint(page, first, end);
    switch (joint) {
    case JOINT_BODY: return lay_bodies(page, first, end);
    case JOINT_HANG: return lay_definition(page, first, end);
    case JOINT_IF: return lay_choice(page, first, end);
    case JOINT_NONE: return lay_plain(page, first, end);
    default: return lay_chain(page, first, end, joint);
    }
}

void lay_out(Pieces *pieces, df_buffer *out) {
    Page page = page_open(pieces, out);
    size_t end = pieces->count - 1;
    pieces->items[end].breaks = true;
    lay_items(&page, 0, end, 0, true);
    page_gap(&page, end, 0);
}
