/* The report for programs. */
#include "job/job.h"

#include <inttypes.h>
#include <string.h>
#include <wchar.h>

static void write_character(FILE *stream, uint32_t character)
{
    if (character == '"' || character == '\\')
        fprintf(stream, "\\%c", (int)character);
    else if (character >= ' ' && character <= '~')
        fputc((int)character, stream);
    else if (character <= 0xFFFF)
        fprintf(stream, "\\u%04" PRIx32, character);
    else
        fprintf(stream, "\\u%04" PRIx32 "\\u%04" PRIx32, 0xD800 + ((character - 0x10000) >> 10),
                0xDC00 + (character & 0x3FF));
}

/* JSON cannot hold a byte that is not UTF-8, so one is spelt out as on the terminal. */
static void write_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    while (*text) {
        mbstate_t state = {0};
        wchar_t character = 0;
        size_t available = strnlen(text, 4);
        size_t length = mbrtowc(&character, text, available, &state);
        if (length > available || character > 0x10FFFF) {
            fprintf(stream, "\\\\x%02x", (unsigned char)*text++);
            continue;
        }
        write_character(stream, (uint32_t)character);
        text += length;
    }
    fputc('"', stream);
}

static void write_member(FILE *stream, bool is_first, const char *name, size_t count)
{
    fputs(is_first ? "" : ", ", stream);
    write_string(stream, name);
    fprintf(stream, ": %zu", count);
}

static void write_model(FILE *stream, const char *key, const char *path,
                        const struct census *census)
{
    fprintf(stream, "  \"%s\": {\n    \"path\": ", key);
    if (path)
        write_string(stream, path);
    else
        fputs("null", stream);
    if (census->bytes > 0)
        fprintf(stream, ",\n    \"bytes\": %" PRIu64 ",\n", census->bytes);
    else
        fputs(",\n    \"bytes\": null,\n", stream);
    fprintf(stream, "    \"nodes\": %zu,\n    \"initializers\": %zu,\n    \"operators\": {",
            census->nodes, census->initializers);
    for (size_t i = 0; i < census->operators.entries.count; i++) {
        const struct tally_entry *entry = census->operators.entries.items[i];
        write_member(stream, i == 0, entry->label, entry->count);
    }
    fputs("}\n  },\n", stream);
}

static void write_passes(FILE *stream, const pare_job *job)
{
    fputs("  \"passes\": {", stream);
    bool is_first = true;
    for (size_t i = 0; i < pare_pipeline_pass_count(job->pipeline); i++) {
        const pare_pass *pass = pare_pipeline_pass(job->pipeline, i);
        size_t fired = pare_run_fired_count(job->run, pass);
        if (fired == 0)
            continue;
        write_member(stream, is_first, pare_pass_name(pass), fired);
        is_first = false;
    }
    fputs("},\n", stream);
}

static void write_texts(FILE *stream, const char *key, const struct list *texts)
{
    fprintf(stream, "  \"%s\": [", key);
    for (size_t i = 0; i < texts->count; i++) {
        fputs(i == 0 ? "" : ", ", stream);
        write_string(stream, texts->items[i]);
    }
    fputs("],\n", stream);
}

static void write_benchmark(FILE *stream, const pare_run *run)
{
    static const char *const keys[] = {"ratio",          "ratio_low",     "ratio_high",
                                       "seconds_before", "seconds_after", "pairs"};
    size_t count = 0;
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "benchmark.%s", keys[i]);
        double number;
        if (pare_run_figure(run, name, &number))
            fprintf(stream, "%s\"%s\": %.9g", count++ == 0 ? "  \"benchmark\": {" : ", ", keys[i],
                    number);
    }
    if (count > 0)
        fputs("},\n", stream);
}

void write_json(FILE *stream, const pare_job *job)
{
    fprintf(stream, "{\n  \"version\": \"%s\",\n", pare_version());
    write_model(stream, "before", job->input, job->models.items[0]);
    write_model(stream, "after", job->output, job->models.items[1]);
    fprintf(stream, "  \"rewrites\": %zu,\n", pare_run_rewrite_count(job->run));
    write_passes(stream, job);
    write_benchmark(stream, job->run);
    write_texts(stream, "warnings", &job->warnings);
    write_texts(stream, "notes", &job->notes);
    fprintf(stream, "  \"seconds\": %.6f\n}\n", job->seconds);
}
