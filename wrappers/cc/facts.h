/* What is true of a call of a compiler. The planner sees nothing else. */
#ifndef RBCC_FACTS_H
#define RBCC_FACTS_H

#include "wrappers/cc/args/call.h"

/* Every field is a bool, which lets a test draw facts at random. */
struct facts {
    /* The compiler. */
    bool is_gcc, is_clang, is_tcc;
    bool probe_failed, lacks_macro_flag, lacks_debug_flag, lacks_builtin_map, sees_aliases;
    bool takes_directory_name; /* By an option, and its maps are applied only once. */
    bool behind_ccache;        /* And sharing it between checkouts is left to us. */

    /* The work. */
    bool makes_code; /* From a source, and not only to throw it away. */
    bool makes_elf, links, only_preprocesses, many_sources;
    bool has_macros, in_cxx, in_fortran, in_assembly;
    bool reads_stream;  /* So it can run only once. */
    bool writes_stream; /* To a pipe or a device, where names cannot be edited afterwards. */
    bool is_probe;      /* A build system is testing a profile option. */
    bool is_second_try; /* The first run showed that its plan does not fit. */
    bool may_fail;      /* A build system is testing the compiler, so a failure is an answer. */
    bool has_failed;    /* An earlier run failed while the sources had other names. */

    /* The options. */
    bool sanitizes, uses_openmp, uses_lto, has_seed, has_debug_info, splits_dwarf, records_switches;
    bool covers, maps_coverage, trains, uses_profile, names_profile;
    bool has_type_format;    /* CTF or BTF. */
    bool reads_source_lines; /* clang does, for BTF, under their debug names. */
    bool has_dependency_file, has_by_products, has_unknown_option, records_command, lists_stack_usage;
    bool has_linker_words;
    bool reports_remarks;    /* clang finds the line of a remark by the source's debug name. */
    bool option_names_root;  /* In an option that gcc copies into the debug data. */
    bool has_foreign_counts; /* gcc is to read counts that may have been trained without rbcc. */
    bool needs_real_names;
    bool links_lto,
        links_hidden_lto; /* The latter: any bytecode of gcc's was made with the directory hidden. */

    /* The paths. */
    bool maps_macros, maps_debug;
    bool mapped_input; /* A source, or the way to a header, is spelled with a mapped prefix. */
    bool mapped_source;
    bool relative_input; /* One is spelled from the working directory, and no map applies. */
    bool relative_source;
    bool names_output, absolute_output, equals_in_root;
    bool nested_maps;       /* And the compiler would apply the wrong one. */
    bool in_a_root;         /* The working directory is itself the left side of one of our maps. */
    bool names_start_above; /* Debug names start from the source root, and this is another directory. */
    bool in_source_tree;
    bool can_move, can_stay; /* The latter: it is already where it would move to. */

    /* The sources' text. */
    bool source_names_root; /* In an #include or a #line, and a copy would mean the same. */
    bool fortran_uses_file; /* It may expand __FILE__. */

    /* The settings. */
    bool postlink_on, has_tables, has_recording, is_strict;
};

struct facts facts_of(const struct call *call);

#endif
