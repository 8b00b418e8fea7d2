#include "wrappers/pinned/packing.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/channel.h"

#include <inttypes.h>

struct reader {
    const struct packer_grammar *grammar;
    strings words, operands;
    size_t next;
    const char *given[MEANINGS]; /* The value of the last option of each meaning, or its name. */
    const char *unknown;
};

struct option {
    const char *name;
    enum meaning meaning;
    char takes; /* The mark after its name in the grammar, or NUL. */
};

/* A long name may be cut short, as long as all that it could stand for agree. */
static bool find_option(const struct packer_grammar *grammar, const char *name, bool is_long,
                        struct option *found)
{
    size_t length = strlen(name), fitting = 0;
    for (enum meaning meaning = 0; meaning < MEANINGS; meaning++) {
        for (const char *at = text_or(grammar->options[meaning], ""); *at; at += strspn(at, " ")) {
            size_t size = strcspn(at, " =?*");
            struct option option = {NULL, meaning, (char)(at[size] == ' ' ? '\0' : at[size])};
            bool fits = strncmp(at, name, length) == 0 && (is_long ? size > 1 : size == length);
            if (fits && size == length)
                fitting = 0;
            if (fits && (!fitting || found->meaning != meaning || found->takes != option.takes)) {
                *found = (struct option){text_copy(at, size), meaning, option.takes};
                fitting++;
            }
            if (fits && size == length)
                return true;
            at += strcspn(at, " ");
        }
    }
    return fitting == 1;
}

/* `value` is the rest of the present word, or NULL if there is none. */
static void take_option(struct reader *reader, struct option option, const char *value)
{
    const strings *words = &reader->words;
    if (!value && option.takes == '=' && reader->next < words->count)
        value = words->at[reader->next++];
    while (!value && option.takes == '*' && reader->next < words->count && words->at[reader->next][0] != '-')
        if (text_equal(words->at[reader->next++], "@"))
            break;
    reader->given[option.meaning] = text_or(value, option.name);
}

static void take_letters(struct reader *reader, const char *letters, bool values_are_words)
{
    while (*letters) {
        struct option option;
        bool is_pair = reader->grammar == &info_zip && letters[1] &&
                       find_option(reader->grammar, text_copy(letters, 2), false, &option);
        if (!is_pair && !find_option(reader->grammar, text_copy(letters, 1), false, &option)) {
            reader->unknown = text_format("-%c", *letters);
            return;
        }
        letters += strlen(option.name);
        if (option.takes && *letters && !values_are_words) {
            take_option(reader, option, letters + (reader->grammar == &info_zip && *letters == '='));
            return;
        }
        take_option(reader, option, NULL);
        letters += reader->grammar == &info_zip &&
                   *letters == '-'; /* A minus sign after a zip option turns it off. */
    }
}

static void take_name(struct reader *reader, const char *text)
{
    const char *equals = strchr(text, '='), *name = text_copy(text, strcspn(text, "="));
    struct option option;
    if (reader->grammar == &info_zip && text_ends(name, "-"))
        name = text_copy(name, strlen(name) - 1);
    if (find_option(reader->grammar, name, true, &option))
        take_option(reader, option, equals ? equals + 1 : NULL);
    else
        reader->unknown = text_format("--%s", name);
}

static void take_words(struct reader *reader, strings words, bool may_start_bare)
{
    reader->words = words;
    for (reader->next = 0; reader->next < words.count;) {
        bool is_first = reader->next == 0;
        const char *word = words.at[reader->next++];
        if (text_equal(word, "--")) {
            strings_append(&reader->operands,
                           &(strings){words.at + reader->next, words.count - reader->next, 0});
            return;
        }
        if (text_after(word, "--"))
            take_name(reader, word + 2);
        else if (*word == '-' && word[1])
            take_letters(reader, word + 1, reader->grammar->letters_take_words && is_first);
        else if (is_first && may_start_bare)
            take_letters(reader, word, true);
        else
            vec_push(&reader->operands, word);
    }
}

/* jar reads words from a file that is named after an @, and hands those after -J to Java. */
static strings jar_words(const strings *given)
{
    strings words = {0};
    vec_each(word, given) {
        struct buffer text = {0};
        if (**word == '@' && file_read(*word + 1, &text)) {
            strings more = strings_split(buffer_string(&text), " \t\r\n\"'");
            strings_append(&words, &more);
        } else if (!text_after(*word, "-J")) {
            vec_push(&words, *word);
        }
    }
    return words;
}

/* The date of a file or of the present is the builder's. To clamp dates to the epoch is a weaker way to ask
 * for what the pin does. */
static bool means_time(const struct reader *reader)
{
    const char *time = reader->given[MEANS_TIME];
    if (!time || strchr("./", *time) || text_among(time, "now today"))
        return false;
    return !reader->given[MEANS_CLAMP] || !text_equal(time, text_format("@%" PRId64, channel_epoch()));
}

static uint32_t wishes_of(const struct reader *reader)
{
    const char *const *given = reader->given;
    return (given[MEANS_USER] || given[MEANS_OWNERS] ? WISH_USER : 0) |
           (given[MEANS_GROUP] || given[MEANS_OWNERS] ? WISH_GROUP : 0) |
           (given[MEANS_MODES] ? WISH_MODES : 0) | (means_time(reader) ? WISH_TIMES : 0) |
           (given[MEANS_UPDATE] && reader->grammar != &info_zip ? WISH_NO_REPEATS : 0) |
           (getenv("FAKEROOTKEY") || getenv("PSEUDO_PREFIX") ? WISH_FAKEROOT : 0);
}

static const char *compressor_of(const struct reader *reader, const char *archive)
{
    const char *const *given = reader->given, *ending = path_extension(text_or(archive, ""));
    strings tunings = strings_split("GZIP BZIP2 BZIP XZ_OPT XZ_DEFAULTS ZSTD_CLEVEL", " ");
    if (given[MEANS_COMPRESSOR])
        return path_base(text_copy(given[MEANS_COMPRESSOR], strcspn(given[MEANS_COMPRESSOR], " ")));
    if (given[MEANS_FOREIGN_COMPRESSOR])
        return given[MEANS_FOREIGN_COMPRESSOR];
    if (given[MEANS_SUFFIX_CHOOSES] && text_among(ending, ".lz .lzma .tlz"))
        return "lzip";
    vec_each(name, &tunings)
        if (reader->grammar->starts_compressors && getenv(*name))
            return "";
    return NULL;
}

static const char *archive_of(const struct reader *reader)
{
    const char *archive = reader->given[MEANS_ARCHIVE];
    if (reader->grammar == &info_zip) {
        archive =
            text_or(reader->given[MEANS_OTHER_OUTPUT], reader->operands.count ? reader->operands.at[0] : "-");
        if (!text_equal(archive, "-") && !strchr(path_base(archive), '.'))
            return text_format("%s.zip", archive);
    }
    if (!archive && reader->grammar->has_bare_letters && reader->grammar != &java_jar)
        archive = getenv("TAPE");
    return archive && !text_among(archive, "- /dev/stdout /dev/stdin /dev/fd/1") ? archive : NULL;
}

static enum meaning action_of(const struct reader *reader)
{
    for (enum meaning action = MEANS_NO_PACKING; action > MEANS_NOTHING; action--)
        if (reader->given[action])
            return action;
    /* zip adds to an archive that exists. Alone, -v asks for its version. */
    if (reader->grammar == &info_zip && (reader->operands.count || !strings_contain(&reader->words, "-v")))
        return MEANS_APPEND;
    return MEANS_NOTHING;
}

struct packing packing_of(const struct packer_grammar *grammar, const strings *words)
{
    struct reader reader = {.grammar = grammar};
    strings arguments = {words->at + 1, words->count - 1, 0};
    if (grammar->variable)
        take_words(&reader, strings_split(text_or(getenv(grammar->variable), ""), " \t\n"), false);
    reader.operands.count = 0;
    take_words(&reader, grammar == &java_jar ? jar_words(&arguments) : arguments, grammar->has_bare_letters);
    struct packing packing = {action_of(&reader), .archive = archive_of(&reader),
                              .wishes = wishes_of(&reader), .keeps_modes = reader.given[MEANS_SAME_MODES]};
    packing.compressor = compressor_of(&reader, packing.archive);
    if (reader.given[MEANS_NOT_WHOLE])
        packing.obstacle = "it is split or incremental";
    if (reader.unknown)
        packing.obstacle = text_format("the option %s is not understood", reader.unknown);
    return packing;
}
