#include "compiler/base/source.h"

uint32_t span_line(Span span) {
    size_t low = 0, high = span.file->line_starts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (span.file->line_starts.items[middle] <= span.start)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}
