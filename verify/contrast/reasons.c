#include "verify/contrast/reasons.h"

#include "common/base/text.h"

#define PIN_PATH "build under rbpath run --pin path"
#define SEARCH "none is known; rbpath verify --vary all finds the pins that cure it"
#define REWRITE "rbpath rewrite --archives"

const struct reason
    reason_compiler = {"compiler", "another compiler or linker made it",
                       .cure = "build both with the same tools"},
    reason_date = {"date", "a date or time", .cure = "set SOURCE_DATE_EPOCH, and take the date from it"},
    reason_link_time = {"date", "the time of linking in a Windows program's header",
                        .cure = "set SOURCE_DATE_EPOCH, or link with -Wl,--no-insert-timestamp or /Brepro"},
    reason_source_time = {"date", "the date of the source in Python bytecode",
                          .cure = "set SOURCE_DATE_EPOCH, so that it holds a hash instead"},
    reason_gzip_date = {"date", "a date in gzip's header", REWRITE, .is_packing = true},
    reason_image_date = {"date", "a date in an image's header", .cure = "set SOURCE_DATE_EPOCH"},
    reason_renamed = {"member-name", "the same member under another name", .cure = "give it a fixed name"},
    reason_seed = {"random-seed", "names made from a random seed",
                   .cure = "build with CC=rbcc, or pass -frandom-seed"},
    reason_temporary = {"temporary-name", "the name of a temporary file",
                        .cure = "build with CC=rbcc, or compile and link in separate steps"},
    reason_order = {"order", "the same rows in another order",
                    .cure = "sort the generator's input, such as a directory listing, under LC_ALL=C"},
    reason_split_order =
        {"order", "the same debug strings in another order",
         .cure = "build with CC=rbcc: their order follows the path, and rbpath rewrite keeps it"},
    reason_path = {"text", "different paths", .cure = PIN_PATH},
    reason_text = {"text", "different text, of no known cause", .cure = SEARCH},
    reason_data = {"data", "different bytes, of no known cause", .cure = SEARCH},
    reason_missing = {"missing", "only one build made it",
                      .cure = "look for a name that holds a date or a random part"},
    reason_mode = {"mode", "different permissions", .cure = "set them explicitly"},
    reason_owner = {"owner", "different owners", .cure = "set them explicitly"},
    reason_attributes = {"attributes", "different extended attributes", .cure = "set them explicitly"},
    reason_hard_link = {"hard-link", "a hard link in one is not the same link in the other",
                        .cure = "make the links in the same way in both"};

#define SAME_PACKER "if the packers differ, use one version with the same options"
#define TOUCH "give the files the date of SOURCE_DATE_EPOCH with touch"
#define RPM                                                                                                  \
    "set SOURCE_DATE_EPOCH, and the macros use_source_date_epoch_as_buildtime, "                             \
    "clamp_mtime_to_source_date_epoch and _buildhost"
#define STAMP "date", "a date or owner in an archive"
#define MODE "mode", "different permissions"
#define MEMBER_ORDER "order", "the same members in another order"
#define PACKING "data", "the same members, with other headers or compression"
#define OWN_TOOL(format, how)                                                                                \
    {                                                                                                        \
        format, {STAMP, .cure = how}, {MODE, .cure = "set them explicitly"},                                 \
            {MEMBER_ORDER, .cure = "pack the files in sorted order"},                                        \
        {                                                                                                    \
            PACKING, .cure = how "; " SAME_PACKER                                                            \
        }                                                                                                    \
    }

/* The last row is for any other format. */
static const struct packer packers[] = {
    {"tar zip cpio gzip",
     {STAMP, REWRITE, true},
     {MODE, REWRITE "; it takes away only the write bits of group and others", true},
     {MEMBER_ORDER, REWRITE, true},
     {PACKING, REWRITE "; " SAME_PACKER, true}},
    {"ar",
     {STAMP, REWRITE, true},
     {MODE, REWRITE, true},
     {MEMBER_ORDER, "give ar the files in sorted order", false},
     {PACKING, REWRITE "; " SAME_PACKER, true}},
    OWN_TOOL("rpm", RPM),
    OWN_TOOL("ISO", TOUCH ", keep that set, and use xorriso -as mkisofs -r"),
    OWN_TOOL("SquashFS", "set SOURCE_DATE_EPOCH, and use mksquashfs -all-root"),
    OWN_TOOL("", TOUCH " before they are packed"),
};

const struct packer *reasons_for_packer(const char *format)
{
    for (size_t i = 0; i + 1 < COUNT(packers); i++)
        if (text_among(text_or(format, "gzip"), packers[i].format))
            return &packers[i];
    return &packers[COUNT(packers) - 1];
}
