#include "cli/show.h"

#include "cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

static bool shows_progress;

void clear_progress(void)
{
    if (shows_progress)
        fputs("\r\033[K", stderr);
    shows_progress = false;
}

static void show_progress(const char *text)
{
    char *printable = allocated(pare_printable(text));
    fprintf(stderr, "\r\033[K%s", printable);
    free(printable);
    shows_progress = true;
}

static void hear(pare_event event, const pare_pass *pass, const char *text, void *data)
{
    (void)pass;
    (void)data;
    if (event == PARE_EVENT_PROGRESS) {
        show_progress(text);
        return;
    }
    clear_progress();
    if (event == PARE_EVENT_WARNING)
        print_warning(text);
    else if (event == PARE_EVENT_NOTE)
        print_note(text);
    else
        print_line("%s", text);
}

void show_events(pare_job *job, const struct arguments *arguments)
{
    unsigned events = PARE_EVENT_WARNING | PARE_EVENT_REJECTION;
    if (has_flag(arguments, "verbose"))
        events |= PARE_EVENT_REWRITE;
    if (!has_flag(arguments, "quiet"))
        events |= PARE_EVENT_NOTE | (isatty(STDERR_FILENO) ? PARE_EVENT_PROGRESS : 0);
    pare_job_listen(job, events, hear, NULL);
}

enum exit_status show_summary(const pare_job *job)
{
    pare_error *error = NULL;
    pare_report_format format = has_colour(stdout) ? PARE_REPORT_COLOURED_TABLE : PARE_REPORT_TABLE;
    char *text = pare_job_report(job, format, &error);
    if (!text)
        return print_failure(error);
    fputs(text, stdout);
    free(text);
    return EXIT_DONE;
}
