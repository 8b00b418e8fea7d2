# Absolute paths, as CMake and the kernel's tools use, so the build directory reaches the program.
BISON ?= bison
FLEX ?= flex
CFLAGS = -g3 -O1

calc: main.o parser.o scanner.o
	$(CC) $(CFLAGS) $^ -o $@

%.o: %.c parser.c
	$(CC) $(CFLAGS) -I"$(CURDIR)" -c "$(CURDIR)/$<" -o $@

parser.c: parser.y
	$(BISON) -d -o "$(CURDIR)/$@" "$(CURDIR)/$<"

scanner.c: scanner.l
	$(FLEX) -o "$(CURDIR)/$@" "$(CURDIR)/$<"
