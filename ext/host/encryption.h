/* Encrypted templates, in the format that docs/services.md describes. */
#ifndef CT_HOST_ENCRYPTION_H
#define CT_HOST_ENCRYPTION_H

#include "cantrip_host.h"

/* It uses the key in the run's `ct_host.key_file`. */
ct_source_hook ct_decrypt;

#endif
