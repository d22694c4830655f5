/*!re2c
    re2c:api:style = free-form;
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    // What Python's \s matches, as UTF-8.
    space = [\t-\r\x1c-\x20] | "\xc2" [\x85\xa0] | "\xe1\x9a\x80" | "\xe3\x80\x80"
          | "\xe2\x80" [\x80-\x8a\xa8\xa9\xaf] | "\xe2\x81\x9f";
    word = [a-zA-Z_] [a-zA-Z0-9_]*;
    sign = [-+];
*/
