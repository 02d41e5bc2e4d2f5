#include "compiler/review/catalog.h"

#include <string.h>

size_t rule_index(const Rule *rule) {
    size_t index = 0;
    while (rule_at(index) != rule) index++;
    return index;
}

const Rule *rule_named(const char *name) {
    size_t index = 0;
    while (rule_at(index) && strcmp(rule_at(index)->name, name) != 0) index++;
    return rule_at(index);
}

df_nearest rule_nearest(const char *typed) {
    df_nearest nearest = df_nearest_to_text(typed);
    for (size_t i = 0; rule_at(i); i++) df_nearest_offer_text(&nearest, rule_at(i)->name);
    return nearest;
}
