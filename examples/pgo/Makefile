# `make record` trains once and writes training.profile, which a project would commit.
# `make` then gives the same optimised program in any directory, with no training.
CC = rbcc
CFLAGS = -g -O2
PGO = -fprofile-use
export RBCC_PROFILE = $(CURDIR)/training.profile

# As in many packages, the training sees a temporary name, so no two runs count alike.
TRAINING = $$(mktemp -u) $$(seq 500)

tally: main.o classify.o
	$(CC) $(CFLAGS) $(PGO) $^ -o $@

%.o: %.c classify.h
	$(CC) $(CFLAGS) $(PGO) -c "$(CURDIR)/$<" -o $@

record:
	$(MAKE) clean
	$(MAKE) PGO=-fprofile-generate
	./tally $(TRAINING)
	rbpath profile record -o training.profile .
	$(MAKE) clean

clean:
	rm -f tally *.o *.gcda *.gcno *.rbno *.profraw

.PHONY: record clean
