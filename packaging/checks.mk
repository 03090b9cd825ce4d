FUZZERS = arguments events markers binaries sizes ptx config
FUZZ_SECONDS = 180
FUZZ_WRAPS = arena_alloc file_read file_read_text file_map file_unmap file_release
FUZZED = $(wildcard src/base/*.c src/binary/*.c src/cuda/*.c src/config/*.c) \
	$(filter-out %/records.c,$(wildcard src/size/*.c)) src/record/events.c src/record/steps.c src/model/rollup.c \
	shims/programs.c tests/fuzz/harness.c

$(addprefix $(BUILD)/,$(FUZZERS)): $(BUILD)/%: $(BUILD)/tests/fuzz/%.o $(FUZZED:%.c=$(BUILD)/%.o)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPS:%=-Wl,--wrap=%) -o $@ $^ -lyaml -lpthread -ldl -lm

fuzzers:
	@scripts/install-missing fuzz
	@$(MAKE) -s -j"$$(nproc)" all
	@$(MAKE) -s -j"$$(nproc)" BUILD=build/fuzz CC=clang CFLAGS='-O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link' \
		$(addprefix build/fuzz/,$(FUZZERS))

test-fuzz: fuzzers

fuzz: fuzzers
	@for target in $(FUZZERS); do tests/fuzz/run $$target $(FUZZ_SECONDS) || exit; done

coverage:
	@scripts/install-missing coverage
	@tests/coverage/run

.PHONY: fuzzers fuzz coverage
