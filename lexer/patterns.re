/* What lexer.re and parser/shortcut.re share. A NUL ends every pattern, so none checks for the end.
 */
/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    blank = [ \t];
    space = [ \t\r\n\f\x1a];
    digit = [0-9];
    hex = [0-9a-fA-F];
    follow = [a-zA-Z0-9_$];
    name = [a-zA-Z] follow* | [_$%] follow+;
    word = "." follow+ ("::" follow+)*;

    // Each comment and string has an ASCII form, tried first, and one that takes any byte.
    any_line = [^\n\x00]*;
    ascii_line = [^\n\x00\x80-\xff]*;
    annotation = "//" blank* "ptxopt:" ascii_line;
*/
