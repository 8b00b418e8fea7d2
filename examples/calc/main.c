/* Prints the value of each line of arithmetic on stdin. */
#include "parser.h"

#include <stdio.h>

void yyerror(const char *message)
{
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, message);
}

int main(void)
{
    return yyparse();
}
