PREFIX = /usr/local
DOC_DIR = $(PREFIX)/share/doc/rbcc
MAN_DIR = $(PREFIX)/share/man
BASH_DIR = $(PREFIX)/share/bash-completion/completions
ZSH_DIR = $(PREFIX)/share/zsh/site-functions
PERL_DIR = $(PREFIX)/share/perl5
APPARMOR_DIR = $(PREFIX)/share/rbcc/apparmor
RPM_DIR = $(PREFIX)/lib/rpm/macros.d
BUILD = build
CFLAGS ?= -O2 -g

WARNINGS = -Wall -Wextra -Wconversion -Wshadow
# libdwarf's directory comes first, since elfutils installs another dwarf.h.
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -iquote . $(LIBRARY_FLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

# rbcc starts thousands of times in a build, so it loads nothing else. RBCC_LDFLAGS is for its link alone.
RBCC_LIBS = -l:libelf.a
PKG_CONFIG = pkg-config
PACKAGES = libarchive libsquashfs1 libelf jansson libpcre2-8 zlib libzstd liblzma liblz4 libdeflate libseccomp nettle
# bzip2 has no pkg-config file, and nor has libdwarf before version 0.1.
DWARF_FLAGS := $(shell $(PKG_CONFIG) --silence-errors --cflags libdwarf || echo -I/usr/include/libdwarf)
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)) $(DWARF_FLAGS))
RBPATH_LIBS := -ldwarf $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lbz2 -pthread

PARTS = common formats machine profile wrappers rewriter audit run release verify
WRAPPERS = rbc++ rbfc rbbison rbyacc rbflex
LIBRARY_SOURCES = $(filter-out %/main.c,$(sort $(shell find $(PARTS) -name '*.c')))
CLI_SOURCES = $(sort $(wildcard cli/*.c))
SOURCES = $(LIBRARY_SOURCES) wrappers/main.c $(CLI_SOURCES) packaging/standalone.c packaging/musl.c
UNIT_SOURCES = $(sort $(wildcard tests/unit/*.c))
OTHER_SOURCES = $(UNIT_SOURCES) $(wildcard bench/*.c tests/fuzz/*.c)
SCRIPTS = bootstrap .ci/run tests/run completions/rbpath.bash $(wildcard tests/*.bash tests/*.bats bench/*.sh bench/run examples/demo)
SCRIPTS += examples/perf/build-twice examples/tables/generate examples/ci-gate/gate packaging/make-archive
SCRIPTS += tests/containers packaging/ci/install packaging/ci/release debian/rbcc.postinst debian/rbcc.prerm

objects = $(1:%.c=$(BUILD)/obj/%.o)
LIBRARY = $(BUILD)/librbcc.a
BINARIES = rbcc rbpath rbpath-full
PROGRAMS = $(addprefix $(BUILD)/bin/,$(BINARIES) $(WRAPPERS))

all: $(PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	rm -f $@
	$(AR) qcsD $@ $^

$(BUILD)/bin/rbcc: $(call objects,wrappers/main.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(RBCC_LDFLAGS) $^ $(RBCC_LIBS) $(LDLIBS) -o $@

$(BUILD)/bin/rbpath: $(call objects,$(filter-out $(addprefix cli/,full.c run.c audit.c verify.c diff.c),$(CLI_SOURCES))) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ -Wl,--as-needed $(RBPATH_LIBS) $(LDLIBS) -o $@

$(BUILD)/bin/rbpath-full: $(call objects,$(filter-out cli/lean.c,$(CLI_SOURCES))) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(RBPATH_LIBS) $(LDLIBS) -o $@

$(BINARIES:%=$(BUILD)/bin/%): $(call objects,$(STANDALONE))

$(WRAPPERS:%=$(BUILD)/bin/%): | $(BUILD)/bin/rbcc
	ln -sf rbcc $@

$(BUILD)/unit-tests: $(call objects,$(UNIT_SOURCES)) $(LIBRARY)
	$(LINK) $^ -lcmocka $(RBPATH_LIBS) $(LDLIBS) -o $@

$(BUILD)/measure: $(call objects,bench/measure.c) $(LIBRARY)
	$(LINK) $^ -lm $(LDLIBS) -o $@

check: all $(BUILD)/unit-tests
	tests/run $(BUILD) $(TESTS)

QUICK = unit references archives-refused rewrite-files rewrite-text-safety source supervisor pin-archives tools
check-quick: all $(BUILD)/unit-tests
	tests/run $(BUILD) $(QUICK)

# The static programs run in any image, which needs gcc, make and git.
IMAGE = gcc
check-containers: static
	tests/containers $(STATIC)/$(STATIC_NAME)/bin $(IMAGE)

differential: all
	DRAWS=$${DRAWS:-5000} tests/run $(BUILD) differential

demo: all
	@examples/demo $(BUILD)/bin

bench: all $(BUILD)/measure
	@BASE='$(BASE)' bench/run $(BUILD) $(BENCHES)

lint: lint-format lint-scripts lint-includes $(addprefix lint-types/,$(SOURCES)) $(addprefix lint-tidy/,$(SOURCES) $(OTHER_SOURCES))

FORMATTED = $(SOURCES) $(OTHER_SOURCES) $(shell find $(PARTS) cli tests -name '*.h') $(wildcard examples/*/*.c tests/fixtures/*.c)

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-scripts:
	shellcheck -x $(SCRIPTS)

# Each folder, then those that it may include. tsort fails on a circle among the files.
LAYERS = common: formats:common profile:common,formats $(addsuffix :common$(COMMA)formats$(COMMA)profile,wrappers rewriter audit)
LAYERS += machine:common,formats run:common,formats,machine,wrappers,rewriter,audit release:common,formats,machine,audit,run
LAYERS += verify:common,formats,machine,profile,rewriter,audit,run,release
COMMA = ,
lint-includes:
	@for layer in $(LAYERS); do \
	    ! grep -rn '^#include "' $${layer%:*} | grep -Ev "\"($$(echo $$layer | tr :, '||'))/" || exit; \
	done
	@grep -r '^#include "' $(PARTS) cli | sed -E 's/\.[ch]:#include "/ /; s/\.h"//' | tsort >/dev/null
	@grep -r '^#include "' wrappers | sed -E 's|/[^/]*:#include "| |; s|/[^/]*"||' | tsort >/dev/null

lint-types/%:
	@$(CC) $(BASE_FLAGS) $(WARNINGS) -Werror -O2 -S -o - $* >/dev/null

lint-tidy/%:
	@report=$$(clang-tidy --quiet $* -- $(BASE_FLAGS) 2>&1) || { echo "$$report"; exit 1; }

format:
	@clang-format -i $(FORMATTED)

DEBHELPERS = dh_rbpath dh_rbpath_audit
SEQUENCE = $(PERL_DIR)/Debian/Debhelper/Sequence/rbpath.pm
# The examples are listed, so that what someone built among them is not installed.
install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(BINARIES:%=$(BUILD)/bin/%) $(DEBHELPERS:%=packaging/debhelper/%)
	install -D -m 644 packaging/debhelper/rbpath.pm "$(DESTDIR)$(SEQUENCE)"
	install -D -m 644 -t "$(DESTDIR)$(RPM_DIR)" packaging/rpm/macros.rbpath
	install -D -m 644 -t "$(DESTDIR)$(APPARMOR_DIR)" packaging/apparmor/rbpath
	install -D -m 644 -t "$(DESTDIR)$(MAN_DIR)/man1" man/*.1
	install -D -m 644 -t "$(DESTDIR)$(MAN_DIR)/man5" man/*.5
	for name in $(WRAPPERS); do \
	    ln -sf rbcc "$(DESTDIR)$(PREFIX)/bin/$$name" && ln -sf rbcc.1 "$(DESTDIR)$(MAN_DIR)/man1/$$name.1" || exit; \
	done
	ln -sf rbpath.1 "$(DESTDIR)$(MAN_DIR)/man1/rbpath-full.1"
	ln -sf dh_rbpath.1 "$(DESTDIR)$(MAN_DIR)/man1/dh_rbpath_audit.1"
	install -D -m 644 completions/rbpath.bash "$(DESTDIR)$(BASH_DIR)/rbpath"
	install -D -m 644 completions/_rbpath "$(DESTDIR)$(ZSH_DIR)/_rbpath"
	install -d "$(DESTDIR)$(DOC_DIR)"
	cp --parents README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs/*.md $$(cat packaging/examples.list) "$(DESTDIR)$(DOC_DIR)"

uninstall:
	for name in $(BINARIES) $(WRAPPERS) $(DEBHELPERS); do \
	    rm -f "$(DESTDIR)$(PREFIX)/bin/$$name" "$(DESTDIR)$(MAN_DIR)/man1/$$name.1"; \
	done
	rm -f "$(DESTDIR)$(SEQUENCE)" "$(DESTDIR)$(RPM_DIR)/macros.rbpath" "$(DESTDIR)$(APPARMOR_DIR)/rbpath"
	rm -f "$(DESTDIR)$(MAN_DIR)/man5/rbcc.conf.5" "$(DESTDIR)$(BASH_DIR)/rbpath" "$(DESTDIR)$(ZSH_DIR)/_rbpath"
	rm -f "$(DESTDIR)$(DOC_DIR)/README.md" "$(DESTDIR)$(DOC_DIR)"/CHANGELOG.md "$(DESTDIR)$(DOC_DIR)"/CONTRIBUTING.md "$(DESTDIR)$(DOC_DIR)/LICENSE"
	rm -rf "$(DESTDIR)$(DOC_DIR)/docs" "$(DESTDIR)$(DOC_DIR)/examples"
	-rmdir "$(DESTDIR)$(DOC_DIR)" "$(DESTDIR)$(APPARMOR_DIR)" "$(DESTDIR)$(PREFIX)/share/rbcc"

# Of the last commit, so that the archive repeats too.
RELEASE = rbcc-$(shell cut -s -d '"' -f 2 common/base/version.h)
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).tar.gz HEAD

# The archive repeats, because no debug data is kept and every source is named relatively.
STATIC = $(BUILD)/static
STATIC_NAME = $(RELEASE)-linux-$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
STATIC_CFLAGS = -O2 -ffunction-sections -fdata-sections
STATIC_LDFLAGS = -static -s -Wl,--gc-sections,-Map=$(STATIC),--wrap=iconv_open,--wrap=nl_langinfo,--wrap=newlocale
static:
	rm -rf $(STATIC)/$(STATIC_NAME)
	$(MAKE) install BUILD=$(STATIC) DESTDIR=$(STATIC)/$(STATIC_NAME) PREFIX= STANDALONE=packaging/standalone.c \
	    CFLAGS='$(STATIC_CFLAGS)' LDFLAGS='$(STATIC_LDFLAGS)' LDLIBS='-lnettle -lz -lzstd'
	$(MAKE) $(STATIC)/musl/rbcc BUILD=$(STATIC)/musl CC=musl-gcc CFLAGS='$(STATIC_CFLAGS)' LIBRARY_FLAGS='$(MUSL_FLAGS)'
	cp $(STATIC)/musl/rbcc $(STATIC)/$(STATIC_NAME)/bin/rbcc
	packaging/make-archive $(STATIC)/$(STATIC_NAME) $(STATIC)/rbpath-full.map $(BUILD)/$(STATIC_NAME).tar.gz

# glibc takes three times as long to start, and rbcc starts for every compile. libelf's archive needs nothing that musl lacks.
MULTIARCH = $(shell gcc -print-multiarch)
MUSL_FLAGS = -idirafter /usr/include -idirafter /usr/include/$(MULTIARCH)
MUSL_LACKS = common/base/checksum.c common/os/namespace.c common/os/parallel.c common/os/tree.c common/project/globs_expand.c
MUSL_LACKS += common/search/% profile/gather.c profile/diff.c
MUSL_FORMATS = $(addprefix formats/,bitcode.c c_tokens.c foreign.c gcov.c elf/elf.c)
MUSL_SOURCES = $(filter-out $(MUSL_LACKS),$(filter common/% profile/% wrappers/%,$(SOURCES))) $(MUSL_FORMATS) packaging/musl.c
$(BUILD)/rbcc: $(call objects,$(MUSL_SOURCES))
	$(CC) -static -s -Wl,--gc-sections,--wrap=execvp,--wrap=qsort $^ /usr/lib/$(MULTIARCH)/libelf.a -o $@

clean:
	rm -rf $(BUILD)

-include tests/fuzz/rules.mk

.PHONY: all check check-quick check-containers differential demo bench lint lint-format lint-scripts lint-includes format install uninstall dist static clean
-include $(patsubst %.o,%.d,$(call objects,$(SOURCES) $(OTHER_SOURCES)))
