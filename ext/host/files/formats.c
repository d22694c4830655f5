/* Recognizing the formats that have no text to read, so that an error can say what a file is. */
#include "ext/host/documents/zip.h"
#include "ext/host/files/spells.h"

typedef struct Format {
    const char *description;
    const char *signature; /* the bytes at `offset` */
    size_t offset;
    /* Several formats are ZIP or OLE containers. If either of these is set, one must match. */
    const char *extensions; /* of the file's name */
    const char *member;     /* text in the container, such as the name of a file in it */
} Format;

#define ZIP "PK\3\4"
#define OLE "\xd0\xcf\x11\xe0"

/* The first row that matches is used. */
static const Format formats[] = {
    {"an Excel workbook", ZIP, 0, ".xlsx .xlsm .xlsb .xltx", "xl/workbook."},
    {"a PowerPoint presentation", ZIP, 0, ".pptx .pptm .ppsx .potx", "ppt/presentation.xml"},
    {"a Word document whose name does not end in .docx", ZIP, 0, ".docm .dotx", "word/document."},
    {"an OpenDocument workbook", ZIP, 0, ".ods", "opendocument.spreadsheet"},
    {"an OpenDocument file", ZIP, 0, ".odt .odp", "application/vnd.oasis.opendocument"},
    {"a ZIP archive", ZIP, 0, NULL, NULL},
    {"an Excel workbook", OLE, 0, ".xls .xlsx .et", NULL},
    {"a PowerPoint presentation", OLE, 0, ".ppt .pptx .dps", NULL},
    {"a Word document in the older .doc format", OLE, 0, ".doc .wps", NULL},
    {"a binary Office file", OLE, 0, NULL, NULL},
    {"a PNG image", "\x89PNG", 0, NULL, NULL},
    {"a JPEG image", "\xff\xd8\xff", 0, NULL, NULL},
    {"a GIF image", "GIF8", 0, NULL, NULL},
    {"a WebP image", "WEBP", 8, NULL, NULL},
    {"an audio, video or image file", "ftyp", 4, NULL, NULL},
    {"an audio or video file", "RIFF", 0, NULL, NULL},
    {"an MP3 audio file", "ID3", 0, NULL, NULL},
    {"a gzip archive", "\x1f\x8b", 0, NULL, NULL},
    {"a RAR archive", "Rar!\x1a", 0, NULL, NULL},
    {"a 7-Zip archive", "7z\xbc\xaf", 0, NULL, NULL},
    {"a tar archive", "ustar", 257, NULL, NULL},
    {"an SQLite database", "SQLite format 3", 0, NULL, NULL},
    {"a Parquet table", "PAR1", 0, NULL, NULL},
};

static bool has_signature(ct_text content, size_t offset, const char *signature) {
    size_t length = strlen(signature);
    return content.length >= offset + length && !memcmp(content.bytes + offset, signature, length);
}

static bool is_format(const Format *format, const char *path, ct_text content) {
    return has_signature(content, format->offset, format->signature) &&
           (!format->extensions || ct_has_extension(path, format->extensions) ||
            (format->member && contains_text(content, ct_ctext(format->member))));
}

/* It starts with a byte-order mark, or with two ASCII characters of two bytes each. */
static bool is_utf16(ct_text content) {
    const char *bytes = content.bytes;
    return has_signature(content, 0, "\xff\xfe") || has_signature(content, 0, "\xfe\xff") ||
           (content.length >= 4 && ((bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) ||
                                    (!bytes[0] && bytes[1] && !bytes[2] && bytes[3])));
}

/* Text in UTF-8, GBK and the like has no byte below the bell character, 7. */
static bool has_binary_bytes(ct_text content) {
    for (size_t i = 0; i < content.length; i++)
        if ((unsigned char)content.bytes[i] < '\a')
            return true;
    return false;
}

const char *ct_binary_format(const char *path, ct_text content, bool is_utf8) {
    /* A PDF can be all ASCII, and its source is still not its text. */
    if (has_signature(content, 0, "%PDF-1.") || has_signature(content, 0, "%PDF-2."))
        return "a PDF";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (is_format(&formats[i], path, content) && (!is_utf8 || has_binary_bytes(content)))
            return formats[i].description;
    return !is_utf8 && !is_utf16(content) && has_binary_bytes(content) ? "a binary file" : NULL;
}
