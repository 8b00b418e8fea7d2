#define DEEPER(a, b) ((a) > (b) ? (a) : (b))
