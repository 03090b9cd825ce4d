#include "cli/manual.h"

#include "base/version.h"
#include "cli/cli.h"
#include "cli/manual.man.h"

/* roff takes a leading dot or apostrophe for a request, and may set a bare '-' as a hyphen. */
static const char *escaped(const char *text)
{
    const char *safe = text_replace(text_replace(text, "\\", "\\e"), "-", "\\-");
    safe = text_replace(text_replace(safe, "'", "\\(aq"), "~", "\\(ti");
    return *safe == '.' ? text_format("\\&%s", safe) : safe;
}

static const char *in_italics(const char *text)
{
    return text ? text_format(" \\fI%s\\fR", escaped(text)) : "";
}

static void add_command(struct buffer *page, const struct cli_command *command)
{
    buffer_format(page, ".SS %s\n\\fBnvcc\\-trace %s\\fR%s%s\n.PP\n%s.\n", command->name,
                  command->name, in_italics(command->options ? "[OPTION...]" : NULL),
                  in_italics(command->operands), escaped(command->summary));
    for (const struct cli_option *option = command->options; option && option->name; option++)
        buffer_format(page, ".TP\n\\fB%s\\fR%s\n%s\n", escaped(option->name),
                      in_italics(option->value), escaped(option->help));
}

const char *manual_page(void)
{
    struct buffer commands = {0}, examples = {0};
    for (const struct cli_command *const *command = cli_commands; *command; command++) {
        add_command(&commands, *command);
        buffer_format(&examples, ".IP \\(bu 2\n%s\n", escaped((*command)->example));
    }
    const char *page = text_replace(manual_man, "@VERSION@", RELEASE_VERSION);
    page = text_replace(page, "@DATE@", RELEASE_DATE);
    page = text_replace(page, "@COMMANDS@\n", buffer_text(&commands));
    return text_replace(page, "@EXAMPLES@\n", buffer_text(&examples));
}
