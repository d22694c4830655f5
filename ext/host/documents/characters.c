/* The characters that a text run shows, where those differ from the ones that it stores. */
#include <stdint.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

#include "ext/host/documents/body.h"
#include "ext/host/intrinsics.h"

enum {
    FIRST_CODE = 0x20,
    CODE_COUNT = 0x100 - FIRST_CODE,
    PRIVATE_USE = 0xf000, /* Word usually adds this to the code of a symbol */
    UNKNOWN = 0xfffd,
};

/* Unicode's character for each code of a font, 32 to a line. The data is from Michael Williamson's
 * dingbat-to-unicode, except that common ticks, boxes and arrows have their best-known forms. */
// clang-format off
static const struct {
    const char *name;
    uint_least32_t characters[CODE_COUNT + 1];
} fonts[] = {
    {"Symbol",
     U" !∀#∃%&∋()*+,−./0123456789:;<=>?"
     U"≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
     U"‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼�"
     U"��������������������������������"
     U"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵"
     U"ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
     U"◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪�〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭�"},
    {"Wingdings",
     U" 🖉✂✁👓🕭🕮🕯☎✆✉🖃📪📫📬📭🗀🗁🗎🗏🗐🗄⌛🖮🖰🖲🖳🖴🖫🖬✇✍"
     U"🖎✌🖏👍👎☜☞☝☟🖐☺😐☹💣🕱🏳🏱✈☼🌢❄🕆✞🕈✠✡☪☯🕉☸♈♉"
     U"♊♋♌♍♎♏♐♑♒♓🙰🙵●🔾■□🞐❑❒🞟⧫◆❖⬩⌧⮹⌘🏵🏶🙶🙷▯"
     U"🄋➀➁➂➃➄➅➆➇➈➉🄌➊➋➌➍➎➏➐➑➒➓🙢🙠🙡🙣🙞🙜🙝🙟∙•"
     U"⬝○🞆🞈🞊🞋🔿▪☐🟁🟅★🟋🟏🟓🟑⯐⌖⯎⯏⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘"
     U"🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈⮊⮉⮋←"
     U"→↑↓🡬🡭🡯🡮🡸➔🡹🡻🡼🡽🡿🡾⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂🢬🢭✗✓☒☑�"},
    {"Wingdings 2",
     U" 🖊🖋🖌🖍✄✀🕾🕽🗅🗆🗇🗈🗉🗊🗋🗌🗍📋🗑🗔🖵🖶🖷🖸🖭🖯🖱🖒🖓🖘🖙"
     U"🖚🖛👈👉🖜🖝🖞🖟🖠🖡👆👇🖢🖣🖑✗✓☒☑⮽☒⮾⮿🛇⦸🙱🙴🙲🙳‽🙹🙺"
     U"🙻🙦🙤🙥🙧🙚🙘🙙🙛⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿�"
     U"☉🌕☽☾⸿✝🕇🕜🕝🕞🕟🕠🕡🕢🕣🕤🕥🕦🕧🙨🙩⋅🞄⦁●○🞅🞇🞉⊙⦿🞌"
     U"🞍◾■□🞑🞒🞓🞔▣🞕🞖🞗🞘⬩⬥◇🞚◈🞛🞜🞝🞞⬪⬧◊🞠◖◗⯊⯋⯀⯁"
     U"⬟⯂⬣⬢⯃⯄🞡🞢🞣🞤🞥🞦🞧🞨🞩🞪🞫🞬🞭🞮🞯🞰🞱🞲🞳🞴🞵🞶🞷🞸🞹🞺"
     U"🞻🞼🞽🞾🞿🟀🟂🟄🟆🟉🟊✶🟌🟎🟐🟒✹🟃🟇✯🟍🟔⯌⯍※⁂������"},
    {"Wingdings 3",
     U" ⭠⭢⭡⭣⭦⭧⭩⭨⭰⭲⭱⭳⭶⭸⭻⭽⭤⭥⭪⭬⭫⭭⭍⮠⮡⮢⮣⮤⮥⮦⮧"
     U"⮐⮑⮒⮓⮀⮃⭾⭿⮄⮆⮅⮇⮏⮍⮎⮌⭮⭯⎋⌤⌃⌥␣⍽⇪⮸🢠🢡🢢🢣🢤🢥"
     U"🢦🢧🢨🢩🢪🢫🡐🡒🡑🡓🡔🡕🡗🡖🡘🡙▲▼△▽◀▶◁▷◣◢◤◥🞀🞂🞁�"
     U"🞃⯅⯆⯇⯈⮜⮞⮝⮟🠐🠒🠑🠓🠔🠖🠕🠗🠘🠚🠙🠛🠜🠞🠝🠟🠀🠂🠁🠃🠄🠆🠅"
     U"🠇🠈🠊🠉🠋🠠🠢🠤🠦🠨🠪🠬🢜🢝🢞🢟🠮🠰🠲🠴🠶🠸🠺🠹🠻🢘🢚🢙🢛🠼🠾🠽"
     U"🠿🡀🡂🡁🡃🡄🡆🡅🡇⮨⮩⮪⮫⮬⮭⮮⮯🡠🡢🡡🡣🡤🡥🡧🡦🡰🡲🡱🡳🡴🡵🡷"
     U"🡶🢀🢂🢁🢃🢄🢅🢇🢆🢐🢒🢑🢓🢔🢖🢕🢗���������������"},
    {"Webdings",
     U" 🕷🕸🕲🕶🏆🎖🖇🗨🗩🗰🗱🌶🎗🙾🙼🗕🗖🗗⏴⏵⏶⏷⏪⏩⏮⏭⏸⏹⏺🗚🗳"
     U"🛠🏗🏘🏙🏚🏜🏭🏛🏠🏖🏝🛣🔍🏔👁👂🏞🏕🛤🏟🛳🕬🕫🕨🔈🎔🎕🗬🙽🗭🗪🗫"
     U"⮔✔🚲⬜🛡📦🛱⬛🚑🛈🛩🛰🟈🕴⬤🛥🚔🗘🗙❓🛲🚇🚍⛳⦸⊖🚭🗮⏐🗯🗲�"
     U"🚹🚺🛉🛊🚼👽🏋⛷🏂🏌🏊🏄🏍🏎🚘🗠🛢💰🏷💳👪🗡🗢🗣✯🖄🖅🖃🖆🖹🖺🖻"
     U"🕵🕰🖽🖾📋🗒🗓🕮📚🗞🗟🗃🗂🖼🎭🎜🎘🎙🎧💿🎞📷🎟🎬📽📹📾📻🎚🎛📺💻"
     U"🖥🖦🖧🕹🎮🕻🕼📟🖁🖀🖨🖩🖿🖪🗜🔒🔓🗝📥📤🕳🌣🌤🌥🌦☁🌨🌧🌩🌪🌬🌫"
     U"🌜🌡🛋🛏🍽🍸🛎🛍Ⓟ♿🛆🖈🎓🗤🗥🗦🗧🛪🐿🐦🐟🐕🐈🙬🙮🙭🙯🗺🌍🌏🌎🕊"},
};
// clang-format on

/* NULL for an ordinary font. */
static const uint_least32_t *symbols_of(const char *font) {
    for (size_t i = 0; i < COUNT_OF(fonts); i++)
        if (strcasecmp(font, fonts[i].name) == 0)
            return fonts[i].characters;
    return NULL;
}

/* What a text run's formatting does to its characters. Each table is NULL if it does not apply. */
typedef struct Formatting {
    const uint_least32_t *ascii, *latin,
        *private_use;              /* the symbols shown for each range of codes */
    const uint_least32_t *shifted; /* the forms of `shiftable` */
} Formatting;

/* Raised and lowered numbers get Unicode's own characters, so that 10⁶ does not read as 106. */
static const uint_least32_t shiftable[] = U"0123456789+-−=()";

static void read_fonts(Formatting *formatting, const Element *names) {
    static const char *const ranges[] = {"ascii", "hAnsi", "eastAsia", "cs"};
    formatting->ascii = symbols_of(ct_xml_attribute(names, "ascii"));
    formatting->latin = symbols_of(ct_xml_attribute(names, "hAnsi"));
    for (size_t i = 0; !formatting->private_use && i < COUNT_OF(ranges); i++)
        formatting->private_use = symbols_of(ct_xml_attribute(names, ranges[i]));
}

static Formatting formatting_of(ct_run *run, const Element *text_run) {
    Formatting formatting = {0};
    /* It comes first in a text run; in an equation, after the equation's own. */
    const Element *list = text_run->first;
    list = ct_xml_is(list->next, "rPr") ? list->next : list;
    for (const Element *setting = ct_xml_is(list, "rPr") ? list->first : NULL;
         setting && ct_spend(run, 4); setting = setting->next) {
        for (const Attribute *at = setting->attributes; at; at = at->next)
            ct_spend(run, 4);
        const char *value = ct_xml_attribute(setting, "val");
        if (ct_xml_is(setting, "rFonts"))
            read_fonts(&formatting, setting);
        else if (ct_xml_is(setting, "vertAlign") && strcmp(value, "superscript") == 0)
            formatting.shifted = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾";
        else if (ct_xml_is(setting, "vertAlign") && strcmp(value, "subscript") == 0)
            formatting.shifted = U"₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎";
    }
    return formatting;
}

bool ct_has_symbol_font(ct_run *run, const Element *text_run) {
    return formatting_of(run, text_run).ascii != NULL;
}

static int32_t translate(const uint_least32_t *symbols, int32_t code) {
    int32_t index = (code >= PRIVATE_USE ? code - PRIVATE_USE : code) - FIRST_CODE;
    return symbols && index >= 0 && index < CODE_COUNT ? (int32_t)symbols[index] : code;
}

static void append_character(ct_run *run, ct_buffer *text, int32_t code) {
    uint8_t bytes[4];
    size_t length = (size_t)utf8proc_encode_char(code, bytes);
    ct_collect(run, text, (ct_text){(const char *)bytes, length}, "the document");
}

static int32_t shown_as(const Formatting *formatting, int32_t code) {
    const uint_least32_t *symbols = code < 0x80 ? formatting->ascii : formatting->latin;
    code = translate(code < PRIVATE_USE ? symbols : formatting->private_use, code);
    for (size_t i = 0; formatting->shifted && shiftable[i]; i++)
        if (shiftable[i] == (uint_least32_t)code)
            return (int32_t)formatting->shifted[i];
    return code;
}

/* The parser has checked the UTF-8. */
static void append_text(ct_run *run, ct_buffer *text, const Element *element) {
    Formatting formatting = formatting_of(run, element->parent);
    for (const char *at = element->text; *at && ct_spend(run, 2);) {
        int32_t code;
        at += utf8proc_iterate((const uint8_t *)at, -1, &code);
        append_character(run, text, shown_as(&formatting, code));
    }
}

static void append_symbol(ct_run *run, ct_buffer *text, const Element *symbol) {
    long code = strtol(ct_xml_attribute(symbol, "char"), NULL, 16);
    bool is_valid =
        code >= FIRST_CODE && code <= 0x10ffff && utf8proc_codepoint_valid((int32_t)code);
    const uint_least32_t *symbols = symbols_of(ct_xml_attribute(symbol, "font"));
    append_character(run, text, is_valid ? translate(symbols, (int32_t)code) : UNKNOWN);
}

void ct_read_characters(ct_run *run, ct_buffer *text, const Element *child) {
    /* Word stores an emoji as a `symEx`, in the first of two alternatives. */
    const Element *emoji = ct_xml_child(ct_xml_child(child, "Choice"), "symEx");
    if (ct_xml_is(child, "t"))
        append_text(run, text, child);
    else if (emoji || ct_xml_is(child, "sym"))
        append_symbol(run, text, emoji ? emoji : child);
    else if (ct_xml_is_one_of(child, "br cr"))
        append_character(run, text, '\n');
    else if (ct_xml_is_one_of(child, "tab ptab"))
        append_character(run, text, '\t');
    else if (ct_xml_is(child, "noBreakHyphen"))
        append_character(run, text, '-');
}
