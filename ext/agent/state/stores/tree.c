/* Each container is a digital search tree of its members. A member has four branches, and each
 * level of the tree uses two more bits of a hash to choose among them. In a list the hash is the
 * position, which keeps the tree balanced. */
#include "ext/agent/state/stores/tree.h"

#include "runtime/hash.h"
#include "runtime/sort.h"

enum {
    BRANCH_BITS = 2,
    BRANCHES = 1 << BRANCH_BITS,
    LEAST_SHARED_TEXT = 32,
};

typedef struct Member {
    atomic_uint users;
    uint32_t key_size; /* 0 in a list */
    uint64_t hash;
    uint64_t order; /* among the keys of a mapping: a later key has a larger number */
    struct Member *branches[BRANCHES];
    ct_value value;
    char key[];
} Member;

typedef struct Container {
    atomic_uint users;
    Object object; /* the container as a value */
    Member *top;
    uint64_t count, next_order, seed;
} Container;

/* The bytes of a string, or the digits of a big integer. */
typedef struct Text {
    atomic_uint users;
    char bytes[];
} Text;

static bool has_text(ct_value value) {
    return is_string(value) || is_type(value, CT_BIG_INTEGER);
}

static Text *text_of(ct_value value) {
    return (Text *)(value.as.bytes - offsetof(Text, bytes));
}

static Container *container_of(ct_value tree) {
    return is_type(tree, CT_OBJECT) ? tree.as.object->self : NULL;
}

/* ---- Counting users ---- */

static void add_user(atomic_uint *users) {
    atomic_fetch_add_explicit(users, 1, memory_order_relaxed);
}

/* Gives whether that was the last. */
static bool drop_user(atomic_uint *users) {
    return atomic_fetch_sub_explicit(users, 1, memory_order_acq_rel) == 1;
}

static bool is_shared(atomic_uint *users) {
    return atomic_load_explicit(users, memory_order_acquire) > 1;
}

ct_value ct_tree_share(ct_value tree) {
    if (has_text(tree))
        add_user(&text_of(tree)->users);
    else if (container_of(tree))
        add_user(&container_of(tree)->users);
    return tree;
}

static void release_member(const ct_allocator *allocator, Member *member) {
    if (!member || !drop_user(&member->users))
        return;
    for (size_t i = 0; i < BRANCHES; i++)
        release_member(allocator, member->branches[i]);
    ct_tree_release(allocator, member->value);
    heap_free(allocator, member);
}

void ct_tree_release(const ct_allocator *allocator, ct_value tree) {
    Container *container = container_of(tree);
    if (has_text(tree) && drop_user(&text_of(tree)->users)) {
        heap_free(allocator, text_of(tree));
    } else if (container && drop_user(&container->users)) {
        release_member(allocator, container->top);
        heap_free(allocator, container);
    }
}

/* ---- Reading ---- */

/* A key as members hold it. */
typedef struct Key {
    uint64_t hash;
    ct_text bytes;
} Key;

static Key key_in(const Container *container, ct_value key) {
    if (!is_string(key))
        return (Key){(uint64_t)key.as.integer, {"", 0}};
    return (Key){hash_bytes(key.as.bytes, size_of(key), container->seed), ct_text_of(key)};
}

static bool has_key(const Member *member, Key key) {
    return member->hash == key.hash && member->key_size == key.bytes.length &&
           same_bytes(member->key, key.bytes.bytes, key.bytes.length);
}

static ct_value read_member(ct_run *run, void *self, ct_value wanted) {
    const Container *container = self;
    if (container->object.type->protocol == CT_MAPPING && !is_string(wanted))
        return ct_undefined();
    Key key = key_in(container, wanted);
    const Member *member = container->top;
    for (uint64_t bits = key.hash; member && !has_key(member, key); bits >>= BRANCH_BITS)
        member = member->branches[bits % BRANCHES];
    return member ? member->value : ct_undefined();
}

static int64_t read_length(ct_run *run, void *self) {
    return (int64_t)((const Container *)self)->count;
}

/* Lists the members from `next` on, and gives where that list ends. Each entry has a member's order
 * as its key, and the member's address as its value. */
static ct_entry *list_members(const Member *member, ct_entry *next) {
    if (!member)
        return next;
    *next++ = (ct_entry){ct_integer((int64_t)member->order), {.as.bytes = (const char *)member}};
    for (size_t i = 0; i < BRANCHES; i++)
        next = list_members(member->branches[i], next);
    return next;
}

static ct_value read_entries(ct_run *run, void *self) {
    const Container *mapping = self;
    size_t count = (size_t)mapping->count;
    ct_entry *entries = allocate_array(run, count, sizeof *entries);
    if (!entries || !spend(run, 4 * mapping->count))
        return failure();
    list_members(mapping->top, entries);
    if (count > 1 && !ct_sort_entries(run, entries, count, false))
        return failure();
    for (size_t i = 0; i < count; i++) {
        const Member *member = (const Member *)entries[i].value.as.bytes;
        entries[i] =
            (ct_entry){tagged(make_string(member->key, member->key_size, 0)), member->value};
    }
    return map_of(run, entries, count);
}

static const ct_class list_class = {"list", CT_SEQUENCE, .length = read_length,
                                    .item = read_member};
static const ct_class mapping_class = {"dict", CT_MAPPING, .length = read_length,
                                       .item = read_member, .entries = read_entries};

ct_value ct_tree_get(ct_value tree, ct_value key) {
    return container_of(tree) ? read_member(NULL, container_of(tree), key) : ct_undefined();
}

int64_t ct_tree_count(ct_value tree) {
    return container_of(tree) ? (int64_t)container_of(tree)->count : 0;
}

/* ---- Making parts that no other tree uses. Each of these gives NULL on failure. ---- */

static void *new_block(TreeWriter *writer, size_t size) {
    void *block = writer->run->failed ? NULL : heap_resize(writer->allocator, NULL, size);
    if (!block)
        ct_fail_memory(writer->run);
    return block;
}

/* The container in a slot, for changing. A slot that has none gets an empty one of this class. */
static Container *own_container(TreeWriter *writer, ct_value *slot, const ct_class *type) {
    Container *old = container_of(*slot);
    if (old && !is_shared(&old->users))
        return old;
    Container *own = new_block(writer, sizeof *own);
    if (!own)
        return NULL;
    *own = (Container){.users = 1, .object = {type, own}, .seed = writer->run->seed};
    if (old) {
        own->object.type = old->object.type;
        own->top = old->top;
        own->count = old->count;
        own->next_order = old->next_order;
        own->seed = old->seed;
    }
    if (own->top)
        add_user(&own->top->users);
    ct_tree_release(writer->allocator, *slot);
    *slot = make_object(&own->object);
    return own;
}

static Member *new_member(TreeWriter *writer, Key key, uint64_t order) {
    Member *member = new_block(writer, sizeof *member + key.bytes.length);
    if (!member)
        return NULL;
    *member = (Member){.users = 1,
                       .key_size = (uint32_t)key.bytes.length,
                       .hash = key.hash,
                       .order = order,
                       .value = ct_none()};
    memcpy(member->key, key.bytes.bytes, key.bytes.length);
    return member;
}

/* The member that a link points to, for changing. */
static Member *own_member(TreeWriter *writer, Member **link) {
    Member *old = *link;
    if (!is_shared(&old->users))
        return old;
    Member *own = new_member(writer, (Key){old->hash, {old->key, old->key_size}}, old->order);
    if (!own)
        return NULL;
    own->value = ct_tree_share(old->value);
    for (size_t i = 0; i < BRANCHES; i++) {
        own->branches[i] = old->branches[i];
        if (own->branches[i])
            add_user(&own->branches[i]->users);
    }
    release_member(writer->allocator, old);
    return *link = own;
}

/* The link to a key's member, or the empty link where that belongs. All members on the way may be
 * changed, and so may the key's own. */
static Member **own_link(TreeWriter *writer, Container *container, Key key) {
    Member **link = &container->top;
    for (uint64_t bits = key.hash; *link; bits >>= BRANCH_BITS) {
        Member *member = own_member(writer, link);
        if (!member)
            return NULL;
        if (has_key(member, key))
            break;
        link = &member->branches[bits % BRANCHES];
    }
    return link;
}

/* The slot for a key's value. A key that is new gets none for its value. */
static ct_value *own_slot(TreeWriter *writer, Container *container, ct_value wanted) {
    Key key = key_in(container, wanted);
    Member **link = own_link(writer, container, key);
    if (link && !*link) {
        *link = new_member(writer, key, container->next_order++);
        container->count++;
    }
    return link && *link ? &(*link)->value : NULL;
}

/* ---- Changing ---- */

/* The link to a member's first branch; NULL if it is a leaf. */
static Member **first_branch(Member *member) {
    for (size_t i = 0; i < BRANCHES; i++)
        if (member->branches[i])
            return &member->branches[i];
    return NULL;
}

/* Any leaf below the member can take its place, since their hashes agree as far as that level. */
static void remove_member(TreeWriter *writer, Container *container, ct_value key) {
    Member **link = own_link(writer, container, key_in(container, key));
    if (!link || !*link)
        return;
    Member **leaf_link = link;
    while (first_branch(*leaf_link)) {
        leaf_link = first_branch(*leaf_link);
        if (!own_member(writer, leaf_link))
            return;
    }
    Member *removed = *link, *leaf = *leaf_link;
    *leaf_link = NULL;
    if (leaf != removed) {
        memcpy(leaf->branches, removed->branches, sizeof leaf->branches);
        memset(removed->branches, 0, sizeof removed->branches);
        *link = leaf;
    }
    release_member(writer->allocator, removed);
    container->count--;
}

static ct_value copy_text(TreeWriter *writer, ct_value value) {
    size_t size = size_of(value);
    if (value.head == writer->last_text.head && value.as.bytes == writer->last_text.as.bytes)
        return ct_tree_share(writer->last_copy);
    Text *text = new_block(writer, sizeof *text + size);
    if (!text)
        return ct_none();
    atomic_init(&text->users, 1);
    ct_value copy = is_string(value) ? make_string(NULL, size, value.head & STRING_ASCII) : value;
    copy.as.bytes = size ? memcpy(text->bytes, value.as.bytes, size) : text->bytes;
    if (size >= LEAST_SHARED_TEXT) {
        ct_tree_release(writer->allocator, writer->last_copy);
        writer->last_text = value;
        writer->last_copy = ct_tree_share(copy);
    }
    return copy;
}

/* Puts a copy of a plain value in a slot, which is NULL after a failure. */
static void fill_slot(TreeWriter *writer, ct_value *slot, ct_value value) {
    ct_run *run = writer->run;
    if (!slot)
        return;
    ct_tree_release(writer->allocator, *slot);
    *slot = ct_none();
    if (ct_is_list(value)) {
        Container *list = own_container(writer, slot, &list_class);
        ct_items items = ct_items_of(run, value);
        for (size_t i = 0; list && i < items.count && !run->failed; i++)
            fill_slot(writer, own_slot(writer, list, ct_integer((int64_t)i)), items.values[i]);
    } else if (ct_is_mapping(value)) {
        Container *mapping = own_container(writer, slot, &mapping_class);
        ct_entries entries = ct_entries_of(run, value);
        for (size_t i = 0; mapping && i < entries.count && !run->failed; i++)
            fill_slot(writer, own_slot(writer, mapping, entries.values[i].key),
                      entries.values[i].value);
    } else if (has_text(value)) {
        *slot = copy_text(writer, value);
    } else if (is_immediate(value)) {
        *slot = value;
    }
}

bool ct_tree_change(TreeWriter *writer, ct_value *root, const ct_delta *change) {
    ct_value *slot = root;
    for (size_t i = 0; slot && i < change->path.count; i++) {
        ct_value key = change->path.values[i];
        Container *container =
            own_container(writer, slot, is_string(key) ? &mapping_class : &list_class);
        if (!container)
            return false;
        if (change->operation == CT_REMOVE && i + 1 == change->path.count) {
            remove_member(writer, container, key);
            return !writer->run->failed;
        }
        slot = own_slot(writer, container, key);
    }
    if (slot && change->operation == CT_APPEND) {
        Container *list = own_container(writer, slot, &list_class);
        slot = list ? own_slot(writer, list, ct_integer((int64_t)list->count)) : NULL;
    }
    fill_slot(writer, slot, change->value);
    return !writer->run->failed;
}

void ct_tree_close_writer(TreeWriter *writer) {
    ct_tree_release(writer->allocator, writer->last_copy);
    writer->last_text = writer->last_copy = ct_undefined();
}
