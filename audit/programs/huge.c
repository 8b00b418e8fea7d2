#include "audit/programs/huge.h"

#include "common/base/error.h"
#include "common/os/file.h"

/* Steps overlap by two margins, so that each path is seen whole, with what stands before it. */
enum { STEP = 4 << 20, MARGIN = 8192, OVERLAP = 2 * MARGIN };

struct step {
    struct span bytes;
    uint64_t start;
    bool is_last;
};

static bool owns(const struct step *step, uint64_t place)
{
    if (step->start && place < step->start + MARGIN)
        return false;
    return step->is_last || place < step->start + step->bytes.size - MARGIN;
}

static void find_in_step(struct scan *scan, const struct step *step, struct finding model, findings *found,
                         offsets *marks)
{
    findings here = {0};
    offsets places = {0};
    model.offset = step->start;
    scan_find(scan, scan->options->search, step->bytes, &model, &here, marks ? &places : NULL);
    vec_each(finding, &here)
        if (found->count < MOST_LISTED &&
            owns(step, finding->offset + (uint64_t)(finding->path - finding->text)))
            vec_push(found, *finding);
    vec_each(place, &places)
        if (owns(step, step->start + *place))
            vec_push(marks, (size_t)step->start + *place);
    pool_free(here.at);
    pool_free(places.at);
}

void huge_find(struct scan *scan, struct span mapped, const struct finding *model, findings *found,
               offsets *marks)
{
    for (struct step step = {0}; !step.is_last; step.start += STEP - OVERLAP) {
        step.bytes = span_from(mapped, (size_t)step.start);
        step.is_last = step.bytes.size <= STEP;
        if (!step.is_last)
            step.bytes.size = STEP;
        find_in_step(scan, &step, *model, found, marks);
        file_forget_pages(step.bytes);
    }
}

static struct decoder *decoder_for(const struct elf *elf, const struct section *section, struct span *input)
{
    enum { ZSTD = 2, OLD_HEADER = 12 };
    struct cursor header = cursor_on(section->stored, elf->big_endian);
    bool is_new = section->flags & SHF_COMPRESSED;
    bool is_zstd = cursor_number(&header, 4) == ZSTD && is_new;
    size_t size = OLD_HEADER;
    if (is_new && elf->wide)
        size = sizeof(Elf64_Chdr);
    *input = cursor_rest(cursor_at(header, size));
    return decoder_new(is_zstd ? DECODER_ZSTD : DECODER_ZLIB, 0);
}

void huge_find_in_packed(struct scan *scan, const struct elf *elf, const struct section *section,
                         const struct finding *model, findings *found)
{
    struct span input;
    struct decoder *decoder = decoder_for(elf, section, &input);
    char *window = pool_alloc(STEP + 1, 1);
    size_t kept = 0;
    for (struct step step = {0}; !step.is_last;) {
        size_t size = STEP - kept, offered = input.size;
        enum decoded result = decoder_step(decoder, &input, window + kept, &size);
        bool is_stuck = !size && input.size == offered;
        if (result == DECODED_DAMAGE || result == DECODED_BAD_CHECKSUM ||
            (result == DECODED_MORE && is_stuck)) {
            error_set("%s: damaged compressed data", section->name);
            scan_error(scan);
            break;
        }
        kept += size;
        step.is_last = result == DECODED_ALL && (!input.size || is_stuck); /* lld writes several frames. */
        if (kept < STEP && !step.is_last)
            continue;
        step.bytes = (struct span){window, kept};
        find_in_step(scan, &step, *model, found, NULL);
        if (step.is_last)
            break;
        memmove(window, window + STEP - OVERLAP, kept = OVERLAP);
        step.start += STEP - OVERLAP;
    }
    decoder_free(decoder);
    pool_free(window);
}
