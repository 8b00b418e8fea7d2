# Each tests/fuzz/NAME.c but replay.c is a libFuzzer target. docs/testing.md says how to use them.
FUZZ_SECONDS = 600
FUZZ_TARGETS = $(filter-out replay,$(sort $(basename $(notdir $(wildcard tests/fuzz/*.c)))))
FUZZERS = $(FUZZ_TARGETS)
FUZZ_CC = clang
FUZZ_CFLAGS = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
SCRIPTS += tests/fuzz/run tests/fuzz/seeds

$(FUZZ_TARGETS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer $^ $(RBPATH_LIBS) $(LDLIBS) -o $@

# The same targets without libFuzzer, so that any compiler can replay what was found.
$(FUZZ_TARGETS:%=$(BUILD)/replay-%): $(BUILD)/replay-%: $(call objects,tests/fuzz/%.c tests/fuzz/replay.c) $(LIBRARY)
	$(LINK) $^ $(RBPATH_LIBS) $(LDLIBS) -o $@

check: $(FUZZ_TARGETS:%=$(BUILD)/replay-%)

fuzz:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' $(FUZZERS:%=$(BUILD)/fuzz/fuzz-%)
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZERS)

.PHONY: fuzz
