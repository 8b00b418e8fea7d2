/* What is true of a call of a compiler, and what is to be done about it, as one set of bits. */
#ifndef RBCC_FACTS_H
#define RBCC_FACTS_H

#include "wrappers/call.h"

typedef uint64_t facts;

#define FACT(number) ((facts)1 << (number))

/* The compiler. */
#define BY_GCC FACT(0)
#define BY_CLANG FACT(1)
#define NO_MACRO_FLAG FACT(2)
#define NO_DEBUG_FLAG FACT(3)
#define BEHIND_CCACHE FACT(4) /* And sharing it between checkouts is left to us. */

/* The work. */
#define MAKES_CODE FACT(5) /* From a source, and not only to throw it away. */
#define MAKES_ELF FACT(6)
#define LINKS FACT(7)
#define ONLY_PREPROCESSES FACT(8)
#define MANY_SOURCES FACT(9)
#define HAS_MACROS FACT(10)
#define IN_CXX FACT(11)
#define IN_FORTRAN FACT(12)
#define IN_ASSEMBLY FACT(13)

/* The options. */
#define SANITIZES FACT(14)
#define USES_OPENMP FACT(15)
#define USES_LTO FACT(16)
#define HAS_SEED FACT(17)
#define HAS_DEBUG_INFO FACT(18)
#define SPLITS_DWARF FACT(19)
#define RECORDS_SWITCHES FACT(20)
#define COVERS FACT(21)
#define TRAINS FACT(22)
#define USES_PROFILE FACT(23)
#define NAMES_PROFILE FACT(24)
#define SHOWS_NAMES FACT(25) /* File names go where they cannot be restored. */

/* The paths and settings. */
#define MAPS_MACROS FACT(26)
#define MAPS_DEBUG FACT(27)
#define MAPPED_INPUT FACT(28) /* A source, or the way to a header, is spelled with a mapped prefix. */
#define MAPPED_SOURCE FACT(29)
#define MOVABLE FACT(30)
#define EQUALS_IN_ROOT FACT(31)
#define NESTED_MAPS FACT(32) /* And the compiler would apply the wrong one. */
#define POSTLINK_ON FACT(33)
#define HAS_TABLES FACT(34)
#define HAS_RECORDING FACT(35)
#define IS_PROBE FACT(37) /* A build system is testing a profile option. */
#define ABSOLUTE_OUTPUT FACT(38)
#define LINKS_HIDDEN_LTO FACT(36) /* Its gcc LTO objects were compiled under DO_HIDE_DIRECTORY. */

/* Conclusions that later rows of the planner's table build on. */
#define EMULATES FACT(40)
#define STORES_NAMES FACT(41)    /* The compiler copies file names into its output, past every map. */
#define NEEDS_NAMES FACT(42)     /* So the names that it sees must be the mapped ones. */
#define NUMBERS_BY_NAME FACT(43) /* Training and use must spell the source and the output alike. */

/* Methods. */
#define DO_STEPS FACT(48)
#define DO_ALIAS FACT(49)
#define DO_MOVE FACT(50)
#define DO_CHECK FACT(51)
#define DO_PREPROCESS FACT(52)
#define DO_FILTER FACT(53)
#define DO_SEED FACT(54)
#define DO_HIDE_DIRECTORY FACT(55)
#define DO_OMIT_ROOTS FACT(56)
#define DO_OMIT_DEBUG_MAPS FACT(57)
#define DO_RELATIVE_OUTPUT FACT(58)
#define DO_REWRITE FACT(59)
#define DO_SORT FACT(60)
#define DO_STAGE_PROFILE FACT(61)
#define DO_DROP_PROFILE_PATHS FACT(62)
#define DO_DESCRIBE FACT(63)

facts facts_of(const struct call *call);

#endif
