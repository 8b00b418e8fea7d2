/* Prints how deeply the brackets on the first line of stdin nest. */
%{
#include "depth.h"

#include <stdio.h>

static int yylex(void)
{
    int next = getchar();
    return next == '\n' ? 0 : next;
}

static void yyerror(const char *message)
{
    fprintf(stderr, "%s\n", message);
}
%}

%%

line: groups                { printf("%d\n", $1); };

groups:
    %empty                  { $$ = 0; }
  | groups '(' groups ')'   { $$ = DEEPER($1, $3 + 1); }
  ;

%%

int main(void)
{
    return yyparse();
}
