#include "wrappers/pinned/packing.h"

#include "common/os/path.h"

/* Each list has letters, which stand alone, and long names, separated by spaces. */
static const struct syntax {
    const char *tool;
    bool has_bare_letters;   /* The first word may be letters without a dash. */
    bool letters_take_words; /* A value never follows its letter in the same word. */
    const char *with_value, *names_archive, *creates, *unpacks, *sets_user, *sets_group;
    const char *untouched; /* Options under which the output is not one whole new archive. */
} syntaxes[] = {
    {"tar", true, false,
     "b C f F g H I K L N T V X add-file after-date blocking-factor checkpoint-action directory exclude "
     "exclude-from "
     "exclude-tag exclude-tag-all exclude-tag-under file files-from format group group-map index-file mode "
     "mtime newer "
     "newer-mtime owner owner-map pax-option record-size sort starting-file strip-components suffix "
     "transform "
     "use-compress-program warning xattrs-exclude xattrs-include xform",
     "f file", "c create creat crea cre cr", "d x compare diff extract extrac extra extr ext get",
     "owner owner-map", "group group-map", "F L M help multi-volume tape-length usage version"},
    {"cpio", false, false,
     "C D E F H I M O R block-size directory file format io-size message owner pattern-file", "F I O file",
     "o create", "i extract", "R owner", "R owner", "A t append help list version"},
    {"jar", true, true,
     "C e f m main-class manifest file date release module-version module-path p hash-modules", "f file",
     "c create", "x extract", "", "", "h help version"},
};

struct reader {
    const struct syntax *syntax;
    const strings *words;
    size_t next;
    struct packing packing;
    bool is_untouched;
};

/* `value` is the rest of the present word, or NULL if there is none. */
static void take_option(struct reader *reader, const char *name, size_t word, const char *value)
{
    const struct syntax *syntax = reader->syntax;
    struct packing *packing = &reader->packing;
    packing->creates |= text_among(name, syntax->creates);
    packing->unpacks |= text_among(name, syntax->unpacks);
    packing->sets_user |= text_among(name, syntax->sets_user);
    packing->sets_group |= text_among(name, syntax->sets_group);
    reader->is_untouched |= text_among(name, syntax->untouched);
    if (!text_among(name, syntax->with_value))
        return;
    if (!value && reader->next < reader->words->count) {
        word = reader->next++;
        value = reader->words->at[word];
    }
    if (value && text_among(name, "C D directory"))
        vec_push(&packing->directories, value);
    if (!value || !text_among(name, syntax->names_archive))
        return;
    packing->archive = value;
    packing->word = word;
    packing->offset = (size_t)(value - reader->words->at[word]);
}

static void take_letters(struct reader *reader, size_t word, const char *letters, bool values_are_words)
{
    for (; *letters; letters++) {
        const char *name = text_copy(letters, 1);
        if (!values_are_words && letters[1] && text_among(name, reader->syntax->with_value)) {
            take_option(reader, name, word, letters + 1);
            return;
        }
        take_option(reader, name, word, NULL);
    }
}

static struct packing read_line(const struct syntax *syntax, const strings *words)
{
    struct reader reader = {syntax, words, .next = 1};
    while (reader.next < words->count && !text_equal(words->at[reader.next], "--")) {
        size_t word = reader.next++;
        const char *text = words->at[word], *name = text_after(text, "--");
        if (name && strchr(name, '='))
            take_option(&reader, text_copy(name, strcspn(name, "=")), word, strchr(name, '=') + 1);
        else if (name)
            take_option(&reader, name, word, NULL);
        else if (*text == '-')
            take_letters(&reader, word, text + 1, syntax->letters_take_words);
        else if (word == 1 && *text == '@')
            reader.packing.is_unclear = true;
        else if (word == 1 && syntax->has_bare_letters)
            take_letters(&reader, word, text, true);
    }
    if (reader.is_untouched || (!reader.packing.archive && getenv("TAPE")))
        return (struct packing){0};
    return reader.packing;
}

/* The archive is the first word that is no option, so every option before it must be known to take no value.
 */
static struct packing read_zip_line(const strings *words)
{
    static const char plain_letters[] = "-0123456789@ADSTXcfgjklmopqruvwyz";
    static const char plain_names[] =
        "--quiet --recurse-paths --junk-paths --symlinks --no-dir-entries --no-extra --test "
        "--must-match -MM -FS --filesync --update --names-stdin --verbose --move --grow";
    struct packing packing = {.creates = true, .may_update = true};
    const char *archive = NULL;
    for (size_t i = 1; i < words->count; i++) {
        const char *text = words->at[i];
        if (text_among(text, "-O --out --output-file -s --split-size -d --delete -lf -F -FF"))
            return (struct packing){0};
        if (archive || text_among(text, plain_names))
            continue;
        if (text_among(text, "-b -n -Z -t -tt"))
            i++;
        else if (*text != '-' || !text[1])
            archive = text;
        else if (text[strspn(text, plain_letters)] || text[1] == '-')
            return (struct packing){.is_unclear = !text_among(text, "-h -h2 -L --help --version")};
    }
    packing.creates = archive;
    packing.archive = archive;
    if (archive && !text_equal(archive, "-") && !strchr(path_base(archive), '.'))
        packing.archive = text_format("%s.zip", archive);
    return packing;
}

static struct packing read_unzip_line(const strings *words)
{
    struct packing packing = {.unpacks = true};
    for (size_t i = 1; i < words->count; i++) {
        if (text_after(words->at[i], "-d"))
            vec_push(&packing.directories, text_after(words->at[i], "-d"));
        if (words->at[i - 1][0] == '-' && text_ends(words->at[i - 1], "d"))
            vec_push(&packing.directories, words->at[i]);
    }
    return packing;
}

struct packing packing_of(const char *tool, const strings *words)
{
    struct packing packing = {0};
    if (text_equal(tool, "zip"))
        packing = read_zip_line(words);
    if (text_equal(tool, "unzip"))
        packing = read_unzip_line(words);
    for (size_t i = 0; i < COUNT(syntaxes); i++)
        if (text_equal(tool, syntaxes[i].tool))
            packing = read_line(&syntaxes[i], words);
    if (packing.archive && text_among(packing.archive, "- /dev/stdout /dev/stdin /dev/fd/1"))
        packing.archive = NULL;
    return packing;
}
