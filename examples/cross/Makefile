# `rbpath run -- make` wraps the cross compiler under its own name. So does make CC='rbcc aarch64-linux-gnu-gcc'.
CROSS_COMPILE = aarch64-linux-gnu-
CC = $(CROSS_COMPILE)gcc
CFLAGS = -g -O2

# Static, so that `qemu-aarch64 hello` needs no libraries of the target.
hello: main.o greet.o
	$(CC) $(CFLAGS) -static $^ -o $@

%.o: %.c
	$(CC) $(CFLAGS) -MMD -c "$(CURDIR)/$<" -o $@

-include $(wildcard *.d)
