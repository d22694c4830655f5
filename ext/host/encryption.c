#include "ext/host/encryption.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ext/host/intrinsics.h"
#include "ext/host/library.h"
#include "ext/host/system.h"

#define SPACE " \t\r\n"

enum {
    KEY_SIZE = 32,
    LARGEST_KEY_FILE = 4096
};

bool ct_create_key_file(ct_run *run, const char *path) {
    unsigned char key[KEY_SIZE];
    char line[2 * KEY_SIZE + 1];
    if (getentropy(key, sizeof key) != 0)
        return ct_fail_system(run, "make a key for", path);
    for (size_t i = 0; i < sizeof key; i++)
        snprintf(line + 2 * i, 3, "%02x", key[i]);
    line[sizeof line - 1] = '\n';
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written =
        (file >= 0 && ct_write_all(file, (ct_text){line, sizeof line}) && ct_kernel_sync(file)) ||
        ct_fail_system(run, "create", path);
    if (file >= 0)
        close(file);
    if (file >= 0 && !written)
        unlink(path);
    explicit_bzero(key, sizeof key);
    explicit_bzero(line, sizeof line);
    return written;
}

#ifdef CT_HAS_SODIUM
#include <sodium.h>

#define SODIUM_FUNCTIONS(X) \
    X(sodium_init)          \
    X(randombytes_buf)      \
    X(crypto_generichash)   \
    X(sodium_bin2base64)    \
    X(sodium_base642bin)    \
    X(crypto_aead_xchacha20poly1305_ietf_encrypt) X(crypto_aead_xchacha20poly1305_ietf_decrypt)
CT_LIBRARY(Sodium, open_sodium, CT_HAS_SODIUM, SODIUM_FUNCTIONS)

#define VERSION "1:"
#define HEADING CT_ENCRYPTED_PREFIX VERSION
#define BASE64 sodium_base64_VARIANT_ORIGINAL

enum {
    NONCE_SIZE = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
    OVERHEAD = NONCE_SIZE + crypto_aead_xchacha20poly1305_ietf_ABYTES,
};

typedef struct Cipher {
    Sodium sodium;
    unsigned char key[KEY_SIZE];
} Cipher;

static bool is_space(char byte) {
    return byte && strchr(SPACE, byte);
}

/* What an editor adds is not part of the secret; but a file of just 32 raw bytes loses none. */
static ct_text secret_in(const char *bytes, size_t size) {
    size_t start = size >= KEY_SIZE + 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (size - start > KEY_SIZE && is_space(bytes[start]))
        start++;
    while (size - start > KEY_SIZE && is_space(bytes[size - 1]))
        size--;
    return (ct_text){bytes + start, size - start};
}

/* The file is read onto the stack, where it can be wiped. */
static bool read_key(ct_run *run, const char *path, Cipher *cipher) {
    char bytes[LARGEST_KEY_FILE + 1];
    size_t size = 0;
    int file = ct_open_unguarded(path, O_RDONLY);
    ssize_t got = file < 0 ? -1 : 1;
    while (got > 0 && (got = UNINTERRUPTED(read(file, bytes + size, sizeof bytes - size))) > 0)
        size += (size_t)got;
    ct_text secret = secret_in(bytes, size);
    if (got < 0)
        ct_fail_system(run, "read the key file", path);
    else if (size < KEY_SIZE || size > LARGEST_KEY_FILE)
        ct_fail_as(run, CT_ERROR_DATA,
                   "%s is not a key file, which holds %d to %d random bytes; "
                   "'cantrip encrypt --new-key FILE' makes one",
                   path, KEY_SIZE, LARGEST_KEY_FILE);
    else
        cipher->sodium.crypto_generichash(cipher->key, KEY_SIZE, (const void *)secret.bytes,
                                          secret.length, NULL, 0);
    if (file >= 0)
        close(file);
    explicit_bzero(bytes, size);
    return !ct_has_failed(run);
}

static bool open_cipher(ct_run *run, Cipher *cipher) {
    const char *path = ct_host_of(run)->key_file;
    if (!path || !*path) {
        ct_fail_setting(run, CT_ERROR_DATA, "key_file",
                        "an encrypted template needs a key: set {setting} to the key file's path "
                        "('cantrip encrypt --new-key FILE' makes a new one)");
        return false;
    }
    if (ct_has_failed(run) || !open_sodium(run, &cipher->sodium))
        return false;
    return cipher->sodium.sodium_init() >= 0
               ? read_key(run, path, cipher)
               : !ct_failed(ct_fail(run, "libsodium could not start"));
}

ct_text ct_encrypt(ct_run *run, ct_text source) {
    size_t size = source.length + OVERHEAD, encoded = sodium_base64_ENCODED_LEN(size, BASE64),
           length = strlen(HEADING) + encoded;
    if (length > ct_run_limits(run)->source)
        ct_fail_limit(run, "the size of the template, once encrypted, passes",
                      ct_run_limits(run)->source, "source");
    unsigned char *box = ct_allocate(run, size);
    char *text = ct_allocate(run, length);
    Cipher cipher;
    if (!box || !text || !open_cipher(run, &cipher))
        return (ct_text){0};
    cipher.sodium.randombytes_buf(box, NONCE_SIZE);
    cipher.sodium.crypto_aead_xchacha20poly1305_ietf_encrypt(
        box + NONCE_SIZE, NULL, (const void *)source.bytes, source.length, (const void *)HEADING,
        strlen(HEADING), NULL, box, cipher.key);
    explicit_bzero(cipher.key, KEY_SIZE);
    cipher.sodium.sodium_bin2base64(stpcpy(text, HEADING), encoded, box, size, BASE64);
    text[length - 1] = '\n';
    return (ct_text){text, length};
}

ct_text ct_decrypt(ct_run *run, void *data, ct_text ciphertext) {
    size_t skipped = strlen(VERSION), size = 0;
    if (ciphertext.length < skipped || memcmp(ciphertext.bytes, VERSION, skipped) != 0)
        ct_fail_as(run, CT_ERROR_DATA,
                   "the text after " CT_ENCRYPTED_PREFIX " is not in the format that 'cantrip "
                   "encrypt' writes; encrypt the template's clear text with that");
    unsigned char *box = ct_allocate(run, ciphertext.length);
    Cipher cipher;
    if (!box || !open_cipher(run, &cipher))
        return (ct_text){0};
    if (cipher.sodium.sodium_base642bin(box, ciphertext.length, ciphertext.bytes + skipped,
                                        ciphertext.length - skipped, SPACE, &size, NULL,
                                        BASE64) != 0 ||
        size < OVERHEAD)
        ct_fail_as(run, CT_ERROR_DATA, "cannot decrypt the template: it is damaged or cut short");
    else if (cipher.sodium.crypto_aead_xchacha20poly1305_ietf_decrypt(
                 box + NONCE_SIZE, NULL, NULL, box + NONCE_SIZE, size - NONCE_SIZE,
                 (const void *)HEADING, strlen(HEADING), box, cipher.key) != 0)
        ct_fail_as(run, CT_ERROR_DATA,
                   "cannot decrypt the template: the key is wrong, or the text was changed");
    explicit_bzero(cipher.key, KEY_SIZE);
    return ct_has_failed(run) ? (ct_text){0} : (ct_text){(char *)box + NONCE_SIZE, size - OVERHEAD};
}

#else

ct_text ct_encrypt(ct_run *run, ct_text source) {
    ct_fail_unbuilt(run, "encryption", "libsodium-dev");
    return (ct_text){0};
}

ct_text ct_decrypt(ct_run *run, void *data, ct_text ciphertext) {
    return ct_encrypt(run, ciphertext);
}

#endif
