#define WORDS DATADIR "/words"
