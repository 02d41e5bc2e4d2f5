/* What the ways of running a program have in common. */
#include "runtime/values/patterns/program.h"

df_neighbour df_neighbour_of(uint32_t code_point) {
    int byte = (int)code_point;
    if (byte == '\n') return DF_BESIDE_NEWLINE;
    return df_is_letter(byte) || df_is_digit(byte) || byte == '_' ? DF_BESIDE_WORD : DF_BESIDE_OTHER;
}

unsigned df_assertions_between(df_neighbour before, df_neighbour after) {
    unsigned holding =
        (before == DF_BESIDE_WORD) != (after == DF_BESIDE_WORD) ? DF_WORD_BOUNDARY : DF_NOT_WORD_BOUNDARY;
    if (before == DF_BESIDE_EDGE) holding |= DF_TEXT_START | DF_LINE_START;
    if (before == DF_BESIDE_NEWLINE) holding |= DF_LINE_START;
    if (after == DF_BESIDE_EDGE) holding |= DF_TEXT_END | DF_LINE_END;
    if (after == DF_BESIDE_NEWLINE) holding |= DF_LINE_END;
    return holding;
}

/* Words and line ends are ASCII, so one byte on each side tells. */
unsigned df_assertions_at(df_str text, size_t position) {
    return df_assertions_between(position > 0 ? df_neighbour_of((uint8_t)text.data[position - 1]) : DF_BESIDE_EDGE,
                                 position < text.size ? df_neighbour_of((uint8_t)text.data[position]) : DF_BESIDE_EDGE);
}

df_instruction_set df_instruction_set_new(df_arena *arena, const df_program *program) {
    return (df_instruction_set){.members = DF_NEW_ARRAY(arena, uint32_t, program->count),
                                .places = DF_NEW_ARRAY(arena, uint32_t, program->count)};
}

void df_instruction_set_close(df_instruction_set *set, const df_program *program, unsigned assertions) {
    for (uint32_t i = 0; i < set->count; i++) {
        const df_instruction *at = &program->instructions[set->members[i]];
        if (at->op == DF_OP_SPLIT) df_instruction_set_add(set, at->second);
        if (at->op == DF_OP_SPLIT || at->op == DF_OP_SAVE || (at->op == DF_OP_ASSERT && (at->assertion & assertions)))
            df_instruction_set_add(set, at->next);
    }
}
