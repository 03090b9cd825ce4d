/* Binaries whose members disagree about the layout of the standard library's classes. */
#include "findings/finding.h"
#include "model/members.h"

#include <string.h>

static const struct abi_macro {
    const char *name, *changes;
    bool counts_by_value; /* Otherwise it is enough that it is defined. */
    bool by_default;
} macros[] = {
    {"_GLIBCXX_USE_CXX11_ABI", "std::string and std::list", true, true},
    {"_GLIBCXX_DEBUG", "every container", false, false},
};

struct abi_choice {
    bool is_on;
    const struct recorded_flag *flag;
};

/* The macro may stand in a list, as in -Xcompiler=-fPIC,-DNAME=0. The last mention wins. */
static struct abi_choice choice_of(const struct measurement *unit, const struct abi_macro *macro)
{
    struct abi_choice choice = {macro->by_default, NULL};
    const struct recorded_flags *flags =
        details_has_abi_flags(unit) ? details_flags(unit) : &(struct recorded_flags){0};
    FOR_EACH (flag, flags) {
        const char *at = strstr(flag->unmasked, macro->name);
        const char *rest = at ? at + strlen(macro->name) : NULL;
        if (!at || at - flag->unmasked < 2 || at[-2] != '-' || !strchr("=, ", *rest))
            continue;
        if (at[-1] == 'D')
            choice = (struct abi_choice){!macro->counts_by_value || !text_starts(rest, "=0"), flag};
        else if (at[-1] == 'U')
            choice = (struct abi_choice){macro->by_default, flag};
    }
    return choice;
}

static bool uses_library(const struct measurement *unit)
{
    return text_among(unit->language, "cuda c++");
}

static void judge_binary(struct inquiry *inquiry, const struct binary *binary,
                         const struct abi_macro *macro)
{
    size_t counts[2] = {0};
    FOR_EACH (member, &binary->members)
        if (uses_library(*member))
            counts[choice_of(*member, macro).is_on]++;
    if (!counts[0] || !counts[1])
        return;
    struct finding about = {
        .id = FINDING_MIXED_ABI,
        .cause = macro->name,
        .severity = binary->link && binary->link->exit_status ? SEVERITY_ERROR : SEVERITY_WARNING,
        .message = text_format(FILES " of one binary disagree about %s", macro->name),
        .cost = text_format("%s differ between them: undefined symbols at the link or on loading, "
                            "or corrupt memory",
                            macro->changes),
        .fix = text_format("give every C++ and CUDA file the same %s, nvcc's too", macro->name),
        .explains = binary->link};
    FOR_EACH (member, &binary->members)
        if (uses_library(*member))
            finding_add(inquiry, about, finding_subject(*member),
                        text_format("%s, in %s",
                                    finding_blame(choice_of(*member, macro).flag,
                                                  macro->by_default ? "the compiler's default, 1"
                                                                    : "not defined"),
                                    binary->place));
}

void find_mixed_abi(struct inquiry *inquiry)
{
    const struct binary_list *binaries = members_of_binaries(inquiry->scope, LOOSE_BY_BUILD);
    FOR_EACH (binary, binaries)
        for (size_t i = 0; i < COUNT_OF(macros); i++)
            judge_binary(inquiry, binary, &macros[i]);
}
