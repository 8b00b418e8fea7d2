struct unit {
    const char *kind, *name;
    double size; /* In SI units. */
};

extern const struct unit units[];
