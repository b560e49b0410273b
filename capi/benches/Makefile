# The cost of a hit from C. `make` links the static library, and `make LIBRARY=libvprof_c.so` the
# shared one.

ROOT := ../..
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),$(ROOT)/target))
LIBRARY := libvprof_c.a
CFLAGS ?= -O2 -Wall -Wextra

# Each of the six probes must have 201 rounds of 8 passes over 65,536 values.
.PHONY: run build
run: build
	VPROF_FORMAT=csv VPROF_OUT=$(TARGET)/c-hit.csv $(TARGET)/c-hit
	@test "$$(grep -c ",$$((201 * 8 * 65536))," $(TARGET)/c-hit.csv)" = 6
	@echo "Every hit was counted."

build:
	cargo build --quiet --release --package vprof-c
	$(CC) $(CFLAGS) -DDOPROF -I$(ROOT)/capi/include hit.c racy.c \
		$(TARGET)/release/$(LIBRARY) -pthread -lm -ldl -o $(TARGET)/c-hit
