#include "wrappers/cc/args/option_names.h"

/* Each list is one string, because a table of pointers must be relocated at every start. tests/options.bats
 * compares the first with what gcc and clang accept. */
static const char with_one_value[] =
    "-copyext -dialect -fdefaultbyte -fmodules-map -fmodules-map-file -preprocess "
    "-fxray-instruction-threshold -truncate "
    "--CLASSPATH --analyzer-output --assert --bootclasspath --classpath --config --dump --dumpbase-ext "
    "--dyld-prefix --embed-directory --encoding --entry --extdirs --for-assembler --force-link "
    "--include-prefix --include-with-prefix --include-with-prefix-after --include-with-prefix-before "
    "--intrinsic-modules-path --machine --mhwdiv --no-system-header-prefix --output-class-directory "
    "--output-pch --prefix --resource --rtlib --specs --stdlib --system-header-prefix -F -G -Hd -Hf -J -R "
    "-V -Xanalyzer -Xassembler -Xclangas -Xcuda-fatbinary -Xcuda-ptxas -Xf -Xflang "
    "-Xmicrosoft-visualc-tools-root -Xmicrosoft-visualc-tools-version -Xmicrosoft-windows-sdk-root "
    "-Xmicrosoft-windows-sdk-version -Xmicrosoft-windows-sys-root -Zlinker-input -alias_list "
    "-allowable_client -arch -arch_only -arcmt-migrate-report-output -b -bundle_loader -ccc-arcmt-migrate "
    "-ccc-gcc-name -ccc-install-dir -ccc-objcmt-migrate -client_name -compatibility_version "
    "-current_version -darwin-target-variant -darwin-target-variant-triple -dependency-dot -dsym-dir "
    "-dumpbase-ext -dylib_file -dylinker_install_name -exported_symbols_list -fdebug-compilation-dir "
    "-fexperimental-openacc-macro-override -filelist -fintrinsic-modules-path -fmodule-implementation-of "
    "-fmodules-user-build-path -fnew-alignment -force_load -ftrapv-handler -gnatO -h -hlsl-entry "
    "-iapinotes-modules -iapinotes-path -iframework -iframeworkwithsysroot -image_base -imultiarch "
    "-imultilib -init -install_name -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot "
    "-lazy_framework -lazy_library -meabi -mllvm -mmlir -module-dependency-dir -mthread-model "
    "-multiply_defined -multiply_defined_unused -object-file-name -pagezero_size -read_only_relocs "
    "-reexport_framework -reexport_library -seg1addr -seg_addr_table -seg_addr_table_filename "
    "-segs_read_only_addr -segs_read_write_addr -specs -stdlib++-isystem -sub_library -sub_umbrella "
    "-umbrella -undefined -unexported_symbols_list -validator-version -weak_framework -weak_library "
    "-weak_reference_mismatches -wrapper";

/* A name that ends in `=` takes any value. Leaving an option out is safe: its calls are given aliases. */
static const char inert[] =
    "-EB -EL -Qunused-arguments -Wa,--fatal-warnings -Wa,--noexecstack -ansi -cpp -fPIC -fPIE "
    "-fabi-version= -faddrsig -faligned-allocation -faligned-new -fassociative-math "
    "-fasynchronous-unwind-tables -fbacktrace -fblocks -fbounds-check -fbuiltin -fcf-protection "
    "-fcf-protection= -fcheck= -fcolor-diagnostics -fcommon -fconcepts -fconserve-stack "
    "-fconstexpr-depth= -fconstexpr-steps= -fcoroutines -fcoroutines-ts -fdata-sections "
    "-fdebug-types-section -fdefault-integer-8 -fdefault-real-8 -fdelete-null-pointer-checks "
    "-fdevirtualize -fdiagnostics-color -fdiagnostics-color= -fdiagnostics-show-option "
    "-fdollars-in-identifiers -fdwarf2-cfi-asm -feliminate-unused-debug-types -ferror-limit= -fexceptions "
    "-fexcess-precision= -fexec-charset= -fexpensive-optimizations -ffast-math -ffat-lto-objects "
    "-ffinite-math-only -ffixed-form -ffloat-store -ffp-contract= -ffree-form -ffree-line-length-none "
    "-ffreestanding -ffunction-sections -fgcse -fgnu89-inline -fhardened -fhosted -fimplicit-none "
    "-finput-charset= -finstrument-functions -fkeep-inline-functions -fkeep-static-consts "
    "-flax-vector-conversions -flimit-debug-info -flto-partition= -fmath-errno -fmax-errors= "
    "-fmerge-all-constants -fmerge-constants -fmodulo-sched -fms-extensions -fnon-call-exceptions "
    "-fomit-frame-pointer -fopenmp-simd -foptimize-sibling-calls -fpack-struct -fpack-struct= "
    "-fpatchable-function-entry= -fpcc-struct-return -fpeel-loops -fpermissive -fpic -fpie "
    "-fplan9-extensions -fplt -fprefetch-loop-arrays -freciprocal-math -frecursive -freg-struct-return "
    "-frename-registers -freorder-blocks -freorder-functions -frounding-math -frtti -fschedule-insns "
    "-fschedule-insns2 -fsemantic-interposition -fshort-enums -fshort-wchar -fsignaling-nans "
    "-fsigned-bitfields -fsigned-char -fsigned-zeros -fsingle-precision-constant -fsized-deallocation "
    "-fslp-vectorize -fsplit-stack -fstack-check -fstack-check= -fstack-clash-protection "
    "-fstandalone-debug -fstrength-reduce -fstrict-aliasing -fstrict-enums -fstrict-flex-arrays= "
    "-fstrict-overflow -ftemplate-backtrace-limit= -ftemplate-depth= -fthreadsafe-statics -ftls-model= "
    "-ftracer -ftrapping-math -ftrapv -ftrivial-auto-var-init= -funroll-all-loops -funroll-loops "
    "-funsafe-math-optimizations -funsigned-bitfields -funsigned-char -funwind-tables -fuse-cxa-atexit "
    "-fuse-linker-plugin -fvar-tracking -fvar-tracking-assignments -fvectorize "
    "-fvisibility-inlines-hidden -fvisibility= -fweb -fwhole-program -fwhole-program-vtables "
    "-fwide-exec-charset= -fwrapv -fzero-call-used-regs= -fzero-initialized-in-bss -integrated-as -no-pie "
    "-nocpp -nodefaultlibs -nostartfiles -nostdinc -nostdinc++ -nostdlib -p -pedantic -pedantic-errors "
    "-pg -pie -pipe -r -rdynamic -s -shared -shared-libgcc -static -static-libasan -static-libgcc "
    "-static-libstdc++ -static-libubsan -static-pie -std= -stdlib= -trigraphs -undef -w";

unsigned option_names_value_count(const char *word)
{
    if (text_among(word, "-sectalign -sectcreate -sectorder -segcreate -segprot"))
        return 3;
    if (text_among(word, "-sectobjectsymbols -segaddr"))
        return 2;
    if (text_after(word, "-Xarch_") || text_after(word, "-Xoffload-") || text_after(word, "-Xopenmp-target"))
        return 1;
    return text_among(word, with_one_value);
}

bool option_names_is_inert(const char *word)
{
    const char *equals = strchr(word, '=');
    return text_among(equals ? text_copy(word, (size_t)(equals - word) + 1) : word, inert);
}
