#include "compiler/testing/junit.h"

#include <string.h>
#include <utf8proc.h>

static bool is_xml_character(int32_t point) {
    return point == '\t' || point == '\n' || point == '\r' || (point >= ' ' && point != 0xFFFE && point != 0xFFFF);
}

/* What XML cannot hold, even escaped, becomes U+FFFD. */
static void write_escaped(df_buffer *xml, const char *text, size_t size, bool is_attribute) {
    for (const char *end = text + size; text != end;) {
        int32_t point;
        utf8proc_ssize_t width = utf8proc_iterate((const uint8_t *)text, end - text, &point);
        if (width < 0 || !is_xml_character(point))
            df_buffer_append_text(xml, "\uFFFD");
        else if (strchr(is_attribute ? "<>&\"\r\n\t" : "<>&\r", *text))
            df_buffer_printf(xml, "&#%d;", point);
        else
            df_buffer_append(xml, text, (size_t)width);
        text += width < 0 ? 1 : width;
    }
}

static void write_attribute(df_buffer *xml, const char *name, const char *value, size_t size) {
    df_buffer_printf(xml, " %s=\"", name);
    write_escaped(xml, value, size, true);
    df_buffer_append_text(xml, "\"");
}

size_t count_verdicts(TestResults results, Verdict verdict) {
    size_t count = 0;
    vec_each (result, results) count += result->verdict == verdict;
    return count;
}

static void write_totals(df_buffer *xml, TestResults results) {
    double seconds = 0;
    vec_each (result, results) seconds += result->seconds;
    df_buffer_printf(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n", results.count,
                     count_verdicts(results, VERDICT_FAILED), count_verdicts(results, VERDICT_NOT_RUN), seconds);
}

static void write_report(df_buffer *xml, const TestResult *result) {
    static const char *const elements[] = {
        [VERDICT_PASSED] = "system-out", [VERDICT_FAILED] = "failure", [VERDICT_NOT_RUN] = "error"};
    df_buffer_printf(xml, "      <%s", elements[result->verdict]);
    if (result->verdict != VERDICT_PASSED)
        write_attribute(xml, "message", result->report, strcspn(result->report, "\n"));
    df_buffer_append_text(xml, ">");
    write_escaped(xml, result->report, strlen(result->report), false);
    df_buffer_printf(xml, "</%s>\n", elements[result->verdict]);
}

static void write_case(df_buffer *xml, const TestResult *result) {
    df_buffer_append_text(xml, "    <testcase");
    write_attribute(xml, "name", result->title, strlen(result->title));
    write_attribute(xml, "classname", result->path, strlen(result->path));
    write_attribute(xml, "file", result->path, strlen(result->path));
    df_buffer_printf(xml, " line=\"%u\" time=\"%.3f\"%s>\n", result->line, result->seconds, *result->report ? "" : "/");
    if (!*result->report) return;
    write_report(xml, result);
    df_buffer_append_text(xml, "    </testcase>\n");
}

static void write_suite(df_buffer *xml, TestResults results) {
    df_buffer_append_text(xml, "  <testsuite");
    write_attribute(xml, "name", results.items->path, strlen(results.items->path));
    write_totals(xml, results);
    vec_each (result, results) write_case(xml, result);
    df_buffer_append_text(xml, "  </testsuite>\n");
}

void junit_write(df_buffer *xml, TestResults results) {
    df_buffer_append_text(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"dflow\"");
    write_totals(xml, results);
    for (size_t start = 0, end = 0; start < results.count; start = end) {
        while (end < results.count && !strcmp(results.items[end].path, results.items[start].path)) end++;
        write_suite(xml, (TestResults){.items = results.items + start, .count = end - start});
    }
    df_buffer_append_text(xml, "</testsuites>\n");
}
