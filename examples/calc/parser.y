%{
#include <stdio.h>
%}

%code provides {
int yylex(void);
void yyerror(const char *message);
}

%define api.value.type {double}
%token NUMBER
%left '+' '-'
%left '*' '/'

%%

lines:
    %empty
  | lines value '\n'    { printf("%g\n", $2); }
  ;

value:
    NUMBER
  | value '+' value     { $$ = $1 + $3; }
  | value '-' value     { $$ = $1 - $3; }
  | value '*' value     { $$ = $1 * $3; }
  | value '/' value     { $$ = $1 / $3; }
  | '(' value ')'       { $$ = $2; }
  ;
