/* The rule that an intrinsic's result is only in the views that all of its input was in. */
#include "runtime/access.h"
#include "runtime/intrinsic.h"

static ct_value restricted(ct_run *run, ct_value value, Views hidden) {
    if (is_string(value))
        return ct_hidden_copy(run, value, hidden);
    if (is_immediate(value))
        return with_flags(value, (uint64_t)hidden << IMMEDIATE_VIEWS_SHIFT);
    if (is_mapping_view(value))
        return ct_mapping_view(run, restricted(run, viewed_mapping(value), hidden),
                               viewed_part(value));
    if ((!is_type(value, CT_LIST) && !is_type(value, CT_MAP)) || !nest(run))
        return run->failed ? failure() : value;
    ct_items items = ct_items_of(run, value);
    ct_value copy = is_type(value, CT_MAP) ? ct_map(run) : ct_list(run);
    for (size_t i = 0; i < items.count && spend(run, 4); i++) {
        ct_value item = restricted(run, items.values[i], hidden);
        if (is_type(copy, CT_MAP))
            ct_put(run, copy, item, restricted(run, ct_item(run, value, items.values[i]), hidden));
        else
            ct_append(run, copy, item);
    }
    unnest(run);
    return run->failed ? failure() : with_flags(copy, value.head & FLAG_MASK);
}

ct_value ct_call_within_views(ct_run *run, const Binding *binding, const ct_value *args) {
    const ct_intrinsic *row = binding->row;
    bool is_statement =
        row->kind == CT_SPELL || row->kind == CT_COMMAND || row->kind == CT_FINISHER;
    if ((row->traits & CT_KEEPS_VIEWS) || row->mutates || row->kind == CT_TEST || is_statement)
        return binding->function(run, args);
    Views hidden = 0;
    for (int i = 0; i < binding->count + binding->takes_rest + binding->takes_keywords; i++)
        hidden |= ct_hidden_views(run, args[i]);
    size_t start = output_size(run);
    /* An iterator's items are known only once the function has read them. */
    Views outer = run->hidden_by_reads;
    run->hidden_by_reads = 0;
    ct_value result = binding->function(run, args);
    hidden |= run->hidden_by_reads;
    run->hidden_by_reads |= outer;
    if (!hidden || run->failed)
        return result;
    if (is_type(result, CT_WRITTEN))
        return hide_output(run, start, hidden) ? result : failure();
    return restricted(run, result, hidden);
}
