# Fuzzing guided by coverage, in an environment of its own. It needs clang with its sanitizers'
# headers and libraries: on Debian, the packages clang and libclang-rt-14-dev.
FUZZED := .venv-fuzz
FUZZ_CFLAGS := -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

.PHONY: fuzz
fuzz:
	@command -v clang >/dev/null || { echo "make fuzz needs clang."; exit 1; }
	CC=clang CFLAGS="$(FUZZ_CFLAGS)" SKBUILD_INSTALL_STRIP=false \
		$(MAKE) VENV=$(FUZZED) $(FUZZED)/.fuzz
	$(FUZZED)/bin/python tests/fuzz/run.py $(FUZZ)
