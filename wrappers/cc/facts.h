/* A fact is one thing that is true of a call of a compiler: of the tool, the options, the paths or the
 * settings. The planner chooses its methods from the facts, and sees nothing else. */
#ifndef RBCC_FACTS_H
#define RBCC_FACTS_H

#include "wrappers/cc/args/call.h"

/* Every field is a bool, which lets a test draw facts at random. */
struct facts {
    /* The compiler. */
    bool is_gcc, is_clang, is_tcc;
    bool probe_failed, lacks_macro_flag, lacks_debug_flag, lacks_builtin_map, sees_aliases;
    bool takes_directory_name; /* The compiler has an option that sets the directory in debug data. */
    bool behind_ccache;        /* ccache runs the compiler, and has no base directory of its own. */

    /* The work. */
    bool makes_code; /* It compiles a source to an output that is kept. */
    bool makes_elf, links, only_preprocesses, many_sources;
    bool has_macros, in_cxx, in_fortran, in_assembly;
    bool reads_stream;  /* A source is a pipe, so the compiler can run only once. */
    bool writes_stream; /* The output is a pipe or a device, where names cannot be edited afterwards. */
    bool is_probe;      /* A build system is testing a profile option. */
    bool is_second_try; /* The first run showed that its plan does not fit. */
    bool may_fail;      /* A build system is testing the compiler, so a failure is an answer. */
    bool has_failed;    /* An earlier run failed while the sources had other names. */

    /* The options. */
    bool sanitizes, uses_openmp, uses_lto, has_seed, has_debug_info, splits_dwarf, records_switches;
    bool covers, maps_coverage, trains, uses_profile, names_profile;
    bool has_type_format;    /* It writes types as CTF or BTF. */
    bool reads_source_lines; /* For BTF, clang opens each source by its debug name. */
    bool has_dependency_file, has_by_products, has_unknown_option, records_command, lists_stack_usage;
    bool has_linker_words;
    bool reports_remarks;    /* clang finds the line of a remark by the source's debug name. */
    bool option_names_root;  /* An option that gcc copies into debug data names a root. */
    bool has_foreign_counts; /* gcc is to read counts that may have been trained without rbcc. */
    bool needs_real_names;
    bool links_lto;        /* Some of the objects that it links hold bytecode. */
    bool links_hidden_lto; /* They are gcc's, and rbcc hid the working directory when it compiled them. */

    /* The paths. */
    bool maps_macros, maps_debug;
    bool mapped_input; /* A source, or the way to a header, is spelled with a mapped prefix. */
    bool mapped_source;
    bool relative_input; /* An input has a relative name, to which no map applies. */
    bool relative_source;
    bool names_output, absolute_output, equals_in_root;
    bool nested_maps;       /* One root lies in another, and the compiler would map by the outer. */
    bool in_a_root;         /* The working directory is itself the left side of one of our maps. */
    bool names_start_above; /* Debug names start from the source root, and this is another directory. */
    bool in_source_tree;
    bool can_move; /* The call would mean the same if it ran in the root. */
    bool can_stay; /* It runs in the root already. */

    /* The sources' text. */
    bool source_names_root; /* An #include or #line names a root, and the source can be copied. */
    bool fortran_uses_file; /* A Fortran source may expand __FILE__. */

    /* The settings. */
    bool postlink_on, has_tables, has_recording, is_strict;
};

struct facts facts_of(const struct call *call);

#endif
