struct tally {
    unsigned capitals, small, digits;
};

void classify(const char *text, struct tally *tally);
