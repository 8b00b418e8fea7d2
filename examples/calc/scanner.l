%option noyywrap noinput nounput

%{
#include "parser.h"
%}

%%

[0-9]+(\.[0-9]*)?   { yylval = strtod(yytext, NULL); return NUMBER; }
[ \t]+              ;
.|\n                { return (unsigned char)yytext[0]; }
