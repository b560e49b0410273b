# Builds libvprof_c.a and the example, and runs it.

ROOT := ../../..
TARGET := $(or $(CARGO_TARGET_DIR),$(ROOT)/target)
CFLAGS ?= -O2 -Wall -Wextra

.PHONY: run
run:
	cargo build --quiet --release --package vprof-c
	$(CC) $(CFLAGS) -DDOPROF -I$(ROOT)/capi/include threads.c \
		$(TARGET)/release/libvprof_c.a -pthread -lm -ldl -o $(TARGET)/threads
	$(TARGET)/threads
