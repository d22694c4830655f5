/* The built-in filters, tests and methods, on foreign objects.
 *
 * Each row here takes the place of one of the engine's. On native values it calls that row at once.
 * On a foreign object it uses the protocols that Jinja2's function of its name uses, mostly to get
 * a native value which the engine's row can finish with. */
#include "bindings/python/extension/jinja/jinja.h"

enum {
    MOST_PARAMETERS = 12,
    MOST_ADAPTERS = 192,
    DEEPEST_SEARCH = 32,
    SEARCHED_HOLDS = 1000,
    /* CPython has just one object for each integer in this range. */
    LEAST_SHARED_INTEGER = -5,
    MOST_SHARED_INTEGER = 256
};

typedef struct Adapter Adapter;

typedef struct Call Call;
typedef ct_value Handler(Call *call);

struct Call {
    ct_run *run;
    Session *session;
    const Adapter *adapter;
    ct_value *args;
    PyObject *subject; /* the first argument, if it is foreign; borrowed */
    Handler *fitting;  /* the adapter's `on_foreign` or `on_argument`, if one applies */
};

struct Adapter {
    ct_intrinsic_kind kind;
    const char *name;
    Handler *on_foreign;  /* for a foreign subject; NULL if the engine's row serves */
    Handler *always;      /* for any subject */
    const char *detail;   /* for the handler */
    Handler *on_argument; /* for a foreign argument other than the subject */
    /* A foreign argument is read as the string or number that it stands for, unless it is the
     * subject or has its bit here. */
    size_t keeps;
    size_t flag; /* for `with_flag`: the position of that argument */
    /* These are found when the first engine is made. */
    ct_function *original;
    size_t count;
};

static ct_value finish(const Call *call) {
    return ct_has_failed(call->run) ? ct_bare(CT_FAILED)
                                    : call->adapter->original(call->run, call->args);
}

static ct_value finish_with(const Call *call, ct_value subject) {
    call->args[0] = subject;
    return finish(call);
}

static ct_value take(const Call *call, PyObject *result) {
    return py_take(call->session, result);
}

/* For an answer of Python's that is 1, 0, or -1 with an exception. */
static ct_value verdict(const Call *call, int answer) {
    return answer < 0 ? py_fail(call->session) : ct_boolean(answer);
}

/* Clears the exception if it is of this class. */
static bool caught(PyObject *kind) {
    bool matches = PyErr_Occurred() && PyErr_ExceptionMatches(kind);
    if (matches)
        PyErr_Clear();
    return matches;
}

/* Calls the function of cantrip.jinja._filters that is named `detail`, with all the arguments. */
static ct_value in_python(Call *call) {
    return py_call_helper(call->session, py_support.filters, call->adapter->detail,
                          (ct_items){call->args, call->adapter->count});
}

/* The same for a function that only makes the subject native. */
static ct_value prepare_in_python(const Call *call) {
    return take(
        call, PyObject_CallMethod(py_support.filters, call->adapter->detail, "(O)", call->subject));
}

static ct_value on_prepared(Call *call) {
    return finish_with(call, prepare_in_python(call));
}

static ct_value listed(ct_run *run, ct_value items) {
    if (ct_failed(items))
        return items;
    return ct_call_intrinsic(run, CT_FILTER, "list", &(ct_arguments){.values = &items, .count = 1});
}

/* An undefined value in a container counts, since it is one of Python's objects there. */
static bool holds_foreign(ct_run *run, ct_value value, int depth) {
    if (ct_foreign_self(value) || depth > DEEPEST_SEARCH ||
        (depth > 0 && ct_type_of(value) == CT_UNDEFINED))
        return true;
    if (ct_is_mapping(value)) {
        ct_entries entries = ct_entries_of(run, value);
        for (size_t i = 0; i < entries.count && ct_spend(run, 2); i++)
            if (holds_foreign(run, entries.values[i].key, depth + 1) ||
                holds_foreign(run, entries.values[i].value, depth + 1))
                return true;
    } else if (ct_is_list(value) || ct_is_given(ct_viewed_mapping(value))) {
        ct_items items = ct_items_of(run, value);
        for (size_t i = 0; i < items.count && ct_spend(run, 1); i++)
            if (holds_foreign(run, items.values[i], depth + 1))
                return true;
    }
    return false;
}

static bool has_foreign_argument(const Call *call) {
    for (size_t i = 0; i < call->adapter->count; i++)
        if (holds_foreign(call->run, call->args[i], 0) || ct_is_iterator(call->args[i]))
            return true;
    return false;
}

static ct_value in_python_if_any_foreign(Call *call) {
    return has_foreign_argument(call) ? in_python(call) : finish(call);
}

/* ---- Text ---- */

/* Jinja2's `soft_str`: a string of any class stays itself. */
static PyObject *soft_text(PyObject *object) {
    return PyUnicode_Check(object) ? Py_NewRef(object) : PyObject_Str(object);
}

static ct_value to_soft_text(Call *call) {
    return take(call, soft_text(call->subject));
}

/* Calls the method that is named `detail`. It takes the reference to `text`, which may be NULL. */
static ct_value call_method(const Call *call, PyObject *text) {
    PyObject *name = text ? py_name(call->session, ct_borrow(call->adapter->detail,
                                                             strlen(call->adapter->detail), true))
                          : NULL;
    PyObject *method = name ? PyObject_GetAttr(text, name) : NULL;
    ct_arguments rest = {.values = call->args + 1, .count = call->adapter->count - 1};
    PyObject *result = method ? py_call(call->session, method, NULL, 0, &rest) : NULL;
    Py_XDECREF(text);
    Py_XDECREF(name);
    Py_XDECREF(method);
    return take(call, result);
}

static ct_value by_method(Call *call) {
    return call_method(call, soft_text(call->subject));
}

/* For the methods of a native string that use more of an argument than its characters. */
static ct_value by_method_of_native(Call *call) {
    return call_method(call, py_object(call->session, call->args[0]));
}

static ct_value by_method_if_any_foreign(Call *call) {
    return has_foreign_argument(call) ? by_method_of_native(call) : finish(call);
}

static ct_value on_text(Call *call) {
    return finish_with(call, py_print(call->run, call->subject, false));
}

static ct_value on_markup_or_text(Call *call) {
    ct_value markup = py_markup_of(call->session, call->subject);
    return ct_type_of(markup) == CT_NONE ? on_text(call) : finish_with(call, markup);
}

/* Markup takes in a margin by its `str()`, and other text by its characters. */
static ct_value indent(Call *call) {
    ct_value *args = call->args;
    if (call->subject)
        args[0] = prepare_in_python(call);
    PyObject *margin = ct_has_failed(call->run) ? NULL : ct_foreign_self(args[1]);
    if (margin)
        args[1] = ct_is_safe(args[0]) && PyUnicode_Check(margin)
                      ? py_print(call->run, margin, false)
                      : py_plain(call->run, args[1]);
    return finish(call);
}

static ct_value replace(Call *call) {
    bool escapes = ct_running_options(call->run)->autoescape;
    for (int i = 0; i < 3; i++) {
        PyObject *object = ct_foreign_self(call->args[i]);
        if (object && escapes)
            return in_python(call);
        if (object)
            call->args[i] = py_print(call->run, object, false);
    }
    return finish(call);
}

/* Markup's `format` asks each object for its own markup. */
static ct_value format_string(Call *call) {
    return ct_is_safe(call->args[0]) ? in_python_if_any_foreign(call) : finish(call);
}

static ct_value join_strings(Call *call) {
    ct_run *run = call->run;
    call->args[1] = listed(run, call->args[1]);
    ct_items items = ct_failed(call->args[1]) ? (ct_items){0} : ct_items_of(run, call->args[1]);
    for (size_t i = 0; i < items.count; i++)
        if (ct_foreign_self(items.values[i]))
            return in_python(call);
    return finish(call);
}

/* ---- Mappings ---- */

/* These take a mapping, or pairs, as `dict` does. */
static ct_value on_dicts(Call *call) {
    for (size_t i = 0; i < call->adapter->count; i++)
        if (ct_foreign_self(call->args[i]))
            call->args[i] = py_entries(call->run, ct_foreign_self(call->args[i]));
    return finish(call);
}

/* ---- Numbers ---- */

static ct_value to_integer(Call *call) {
    if (PyUnicode_Check(call->subject))
        return finish_with(call, py_plain(call->run, call->args[0]));
    PyObject *integer = PyNumber_Long(call->subject);
    if (integer || (!caught(PyExc_TypeError) && !caught(PyExc_ValueError)))
        return take(call, integer);
    PyObject *real = PyNumber_Float(call->subject);
    integer = real ? PyNumber_Long(real) : NULL;
    Py_XDECREF(real);
    if (caught(PyExc_TypeError) || caught(PyExc_ValueError) || caught(PyExc_OverflowError))
        return call->args[1];
    return take(call, integer);
}

static ct_value to_real(Call *call) {
    PyObject *real = PyNumber_Float(call->subject);
    return caught(PyExc_TypeError) || caught(PyExc_ValueError) ? call->args[1] : take(call, real);
}

static ct_value on_real(Call *call) {
    return finish_with(call, take(call, PyNumber_Float(call->subject)));
}

static ct_value round_number(Call *call) {
    return ct_string_is(call->args[2], "common") ? finish(call) : in_python(call);
}

/* In an async environment Jinja2 adds with `+=`, which differs from `+` for all but numbers. */
static ct_value sum_in_place(Call *call) {
    ct_run *run = call->run;
    ct_value *args = call->args, name = ct_cstring(run, "attribute");
    PyObject *subject = call->subject;
    bool is_lazy =
        subject ? PyIter_Check(subject) || PyAsyncGen_CheckExact(subject) : ct_is_iterator(args[0]);
    /* `map` lets go of each item in turn, but takes any false value for an empty list. */
    if (!is_lazy || ct_type_of(args[1]) == CT_NONE)
        args[0] = listed(run, args[0]);
    if (!ct_failed(args[0]) && ct_type_of(args[1]) != CT_NONE) {
        ct_arguments arguments = {.values = args, .count = 1, .names = &name, .named = 1};
        args[0] = listed(run, ct_call_intrinsic(run, CT_FILTER, "map", &arguments));
        args[1] = ct_none();
    }
    bool starts_with_number = ct_type_of(args[2]) == CT_INTEGER || ct_type_of(args[2]) == CT_FLOAT;
    if (ct_has_failed(run) || (starts_with_number && !holds_foreign(run, args[0], 0)))
        return finish(call);
    return in_python(call);
}

static ct_value sum(Call *call) {
    if (py_has_trait(call->session, TRAIT_ASYNC))
        return sum_in_place(call);
    PyObject *start = ct_foreign_self(call->args[2]);
    if (start && (PyUnicode_Check(start) || PyBytes_Check(start) || PyByteArray_Check(start)))
        return ct_fail(call->run, "sum cannot add strings or bytes; use join");
    return finish(call);
}

static ct_value on_plain(Call *call) {
    return finish_with(call, py_plain(call->run, call->args[0]));
}

/* Before release 3.12, Python takes only an integer for a flag such as `reverse`. */
static ct_value with_flag(Call *call) {
    ct_value *flag = &call->args[call->adapter->flag];
    if (PY_VERSION_HEX >= 0x030c0000)
        *flag = ct_boolean(ct_truth(call->run, *flag));
    else
        *flag = py_plain(call->run, *flag);
    return call->fitting && !ct_has_failed(call->run) ? call->fitting(call) : finish(call);
}

/* ---- The environment's policies, and Python's random numbers ---- */

/* 1 if the policies that start with the first word of `family` are at their defaults, 0 if not,
 * and -1 on failure. */
static int has_usual_policies(const Session *session, const char *family) {
    PyObject *policies = py_rule(session, RULE_POLICIES), *name, *usual;
    int are_usual = 1;
    for (Py_ssize_t at = 0; policies != Py_None && are_usual > 0 &&
                            PyDict_Next(py_support.usual_policies, &at, &name, &usual);) {
        if (strncmp(PyUnicode_DATA(name), family, strcspn(family, "_")) != 0)
            continue;
        PyObject *policy = PyObject_GetItem(policies, name);
        are_usual = policy ? PyObject_RichCompareBool(policy, usual, Py_EQ) : -1;
        Py_XDECREF(policy);
    }
    return are_usual;
}

static ct_value by_policies(Call *call) {
    int are_usual = has_usual_policies(call->session, call->adapter->detail);
    if (are_usual < 0)
        return py_fail(call->session);
    if (!are_usual)
        return in_python(call);
    return call->fitting ? call->fitting(call) : finish(call);
}

/* Python's json module adds each line to its indent, so one that is markup escapes them. */
static ct_value to_json(Call *call) {
    return ct_is_safe(call->args[1]) ? in_python(call) : by_policies(call);
}

static ct_value seeded_by_python(Call *call) {
    ct_value seed = take(call, PyObject_CallMethod(py_support.filters, "draw_seed", NULL));
    ct_seed_random(call->run, (uint64_t)seed.as.integer);
    return finish(call);
}

/* ---- Tests ---- */

static ct_value is_string(Call *call) {
    return verdict(call, PyObject_IsInstance(call->subject, (PyObject *)&PyUnicode_Type));
}

static ct_value is_integer(Call *call) {
    return verdict(call, PyObject_IsInstance(call->subject, (PyObject *)&PyLong_Type));
}

static ct_value is_real(Call *call) {
    return verdict(call, PyObject_IsInstance(call->subject, (PyObject *)&PyFloat_Type));
}

static ct_value is_number(Call *call) {
    return verdict(call, PyObject_IsInstance(call->subject, py_support.number));
}

static ct_value is_mapping(Call *call) {
    return verdict(call, PyObject_IsInstance(call->subject, py_support.mapping));
}

static ct_value is_callable(Call *call) {
    return ct_boolean(PyCallable_Check(call->subject));
}

static ct_value is_iterable(Call *call) {
    PyObject *iterator = PyObject_GetIter(call->subject);
    Py_XDECREF(iterator);
    return iterator || caught(PyExc_TypeError) ? ct_boolean(iterator != NULL)
                                               : py_fail(call->session);
}

static ct_value is_sequence(Call *call) {
    PyObject *method = PyObject_Length(call->subject) < 0
                           ? NULL
                           : PyObject_GetAttrString(call->subject, "__getitem__");
    Py_XDECREF(method);
    return method || caught(PyExc_Exception) ? ct_boolean(method != NULL) : py_fail(call->session);
}

static ct_value is_escaped(Call *call) {
    PyObject *method = py_find_attribute(call->subject, py_support.html);
    Py_XDECREF(method);
    return PyErr_Occurred() ? py_fail(call->session) : ct_boolean(method != NULL);
}

/* Whether Python has only one object of this value. */
static bool is_unique(ct_value value) {
    if (ct_type_of(value) == CT_INTEGER)
        return value.as.integer >= LEAST_SHARED_INTEGER && value.as.integer <= MOST_SHARED_INTEGER;
    return ct_type_of(value) == CT_STRING && !ct_is_safe(value) && ct_text_of(value).length == 0;
}

/* Native strings, numbers and tuples are read by value, so which objects they were is not known. */
static bool has_lost_identity(ct_value value) {
    ct_type type = ct_type_of(value);
    return type != CT_NONE && type != CT_BOOLEAN && !is_unique(value) &&
           (type <= CT_STRING || ct_is_tuple(value));
}

/* NULL unless the value is known to be one of the program's own strings, whole. */
static PyObject *source_of(const Call *call, ct_value value) {
    bool is_known = ct_is_string(value) && !ct_is_safe(value) && !call->session->has_copied_string;
    return is_known ? py_source_of(call->session, value, SEARCHED_HOLDS) : NULL;
}

static ct_value is_same(Call *call) {
    ct_value left = call->args[0] = ct_current_container(call->run, call->args[0]),
             right = call->args[1] = ct_current_container(call->run, call->args[1]);
    if (ct_type_of(left) != ct_type_of(right) || !has_lost_identity(left) ||
        !has_lost_identity(right))
        return finish(call);
    PyObject *one = source_of(call, left), *other = source_of(call, right);
    if (one && other)
        return ct_boolean(one == other);
    if (ct_type_of(left) != CT_UNDEFINED && !ct_truth(call->run, finish(call)) &&
        !ct_equal(call->run, left, right))
        return ct_has_failed(call->run) ? ct_bare(CT_FAILED) : ct_boolean(false);
    return ct_fail(call->run,
                   "sameas cannot tell whether two equal values of type %s are one object; use ==",
                   ct_type_name(left));
}

/* The result need not be a boolean: an array's is an array. Two lists are ordered by whatever a
 * pair of their items gives. */
static ct_value compare(Call *call) {
    bool orders_lists = strchr("<>", *call->adapter->detail) && ct_is_list(call->args[0]);
    bool is_foreign = orders_lists ? holds_foreign(call->run, call->args[0], 0) ||
                                         holds_foreign(call->run, call->args[1], 0)
                                   : call->subject || ct_foreign_self(call->args[1]);
    if (!is_foreign)
        return finish(call);
    return take(call, py_operate(call->session, call->adapter->detail, (ct_items){call->args, 2}));
}

/* ---- The table ---- */

#define COMPARISON(name, sign) \
    { CT_TEST, name, .always = compare, .detail = (sign), .keeps = ~0U }
#define FLAG_AT(position) .always = with_flag, .flag = (position), .keeps = 1 << (position)
#define OWN_METHOD(name) \
    { CT_STRING_METHOD, name, .on_argument = by_method_of_native, .detail = (name), .keeps = ~0U }

static Adapter adapters[MOST_ADAPTERS] = {
    {CT_FILTER, "lower", by_method, .detail = "lower"},
    {CT_FILTER, "upper", by_method, .detail = "upper"},
    {CT_FILTER, "capitalize", by_method, .detail = "capitalize"},
    {CT_FILTER, "center", by_method, .detail = "center"},
    {CT_FILTER, "trim", by_method, .detail = "strip"},
    {CT_FILTER, "string", .on_foreign = to_soft_text},
    {CT_FILTER, "safe", .on_foreign = on_markup_or_text},
    {CT_FILTER, "forceescape", .on_foreign = on_markup_or_text},
    {CT_FILTER, "striptags", .on_foreign = on_markup_or_text},
    {CT_FILTER, "replace", .always = replace, .detail = "replace_markup", .keeps = 1 << 1 | 1 << 2},
    {CT_FILTER, "indent", indent, .detail = "text_to_indent", .on_argument = indent,
     .keeps = 1 << 1},
    {CT_FILTER, "wordwrap", on_prepared, .detail = "text_to_wrap"},
    {CT_FILTER, "format", .always = in_python_if_any_foreign, .detail = "format_text"},
    {CT_FILTER, "truncate", in_python, by_policies, .detail = "truncate", .on_argument = in_python,
     .keeps = 1 << 3},
    {CT_FILTER, "urlize", on_markup_or_text, by_policies, .detail = "urlize"},
    {CT_FILTER, "tojson", .always = to_json, .detail = "json_text"},
    {CT_FILTER, "urlencode", .always = in_python_if_any_foreign, .detail = "urlencode"},
    {CT_FILTER, "pprint", .always = in_python_if_any_foreign, .detail = "pretty"},
    {CT_FILTER, "xmlattr", on_prepared, .detail = "dict_of_items"},
    {CT_FILTER, "int", to_integer, .keeps = 1 << 1},
    {CT_FILTER, "float", to_real, .keeps = 1 << 1},
    {CT_FILTER, "filesizeformat", .on_foreign = on_real},
    {CT_FILTER, "round", round_number, .detail = "round_toward"},
    {CT_FILTER, "sum", .always = sum, .detail = "sum_in_place", .keeps = ~0U},
    {CT_FILTER, "dictsort", in_python, .detail = "dictsort", FLAG_AT(3)},
    {CT_FILTER, "last", in_python, .detail = "last"},
    {CT_FILTER, "reverse", in_python, .detail = "reverse"},
    {CT_FILTER, "random", .always = in_python, .detail = "choose"},
    {CT_FILTER, "batch", .keeps = 1 << 2},
    {CT_FILTER, "slice", .keeps = 1 << 2},
    {CT_FILTER, "groupby", .keeps = 1 << 2},
    {.kind = CT_FILTER, "attr"},
    {.kind = CT_FILTER, "first"},
    {.kind = CT_FILTER, "min"},
    {.kind = CT_FILTER, "max"},
    {CT_FILTER, "sort", FLAG_AT(1)},

    /* A row that is not the engine's own is never compiled to a test of the native type. */
    {.kind = CT_TEST, "defined"},
    {.kind = CT_TEST, "undefined"},
    {CT_TEST, "string", .on_foreign = is_string},
    {CT_TEST, "integer", .on_foreign = is_integer},
    {CT_TEST, "float", .on_foreign = is_real},
    {CT_TEST, "number", .on_foreign = is_number},
    {CT_TEST, "mapping", .on_foreign = is_mapping},
    {CT_TEST, "sequence", .on_foreign = is_sequence},
    {CT_TEST, "iterable", .on_foreign = is_iterable},
    {CT_TEST, "callable", .on_foreign = is_callable},
    {CT_TEST, "escaped", .on_foreign = is_escaped},
    {CT_TEST, "lower", .on_foreign = on_text},
    {CT_TEST, "upper", .on_foreign = on_text},
    {CT_TEST, "odd", in_python, .detail = "is_odd"},
    {CT_TEST, "even", in_python, .detail = "is_even"},
    {CT_TEST, "divisibleby", .always = in_python_if_any_foreign, .detail = "is_divisible",
     .keeps = ~0U},
    {CT_TEST, "filter", .always = in_python, .detail = "is_filter"},
    {CT_TEST, "test", .always = in_python, .detail = "is_test"},
    {CT_TEST, "sameas", .always = is_same, .keeps = ~0U},
    COMPARISON("==", "=="),
    COMPARISON("eq", "=="),
    COMPARISON("equalto", "=="),
    COMPARISON("!=", "!="),
    COMPARISON("ne", "!="),
    COMPARISON("<", "<"),
    COMPARISON("lt", "<"),
    COMPARISON("lessthan", "<"),
    COMPARISON("<=", "<="),
    COMPARISON("le", "<="),
    COMPARISON(">", ">"),
    COMPARISON("gt", ">"),
    COMPARISON("greaterthan", ">"),
    COMPARISON(">=", ">="),
    COMPARISON("ge", ">="),

    {CT_FUNCTION, "range", .on_foreign = on_plain},
    {CT_FUNCTION, "dict", .on_foreign = on_dicts},
    {CT_FUNCTION, "namespace", .on_foreign = on_dicts},
    {CT_MAP_METHOD, "update", .always = on_dicts, .keeps = ~0U},
    {CT_FUNCTION, "lipsum", .always = seeded_by_python},
    {CT_LIST_METHOD, "insert", .keeps = 1 << 2},
    {CT_LIST_METHOD, "index", .keeps = 1 << 1},
    {.kind = CT_LIST_METHOD, "pop"},
    {CT_STRING_METHOD, "splitlines", FLAG_AT(1)},
    OWN_METHOD("partition"),
    OWN_METHOD("rpartition"),
    OWN_METHOD("replace"),
    {CT_STRING_METHOD, "translate", .always = by_method_if_any_foreign, .detail = "translate",
     .keeps = ~0U},
    {CT_STRING_METHOD, "maketrans", .always = in_python_if_any_foreign, .detail = "make_table"},
    {CT_STRING_METHOD, "%", .always = in_python_if_any_foreign, .detail = "interpolate",
     .keeps = ~0U},
    {CT_STRING_METHOD, "join", .always = join_strings, .detail = "join", .keeps = ~0U},
    {CT_STRING_METHOD, "format", .always = format_string, .detail = "fill_markup"},
    {CT_STRING_METHOD, "format_map", .always = format_string, .detail = "fill_markup_from",
     .keeps = ~0U},
    /* The other methods of strings are added with no handler. */
};

static __attribute__((noinline)) ct_value handle(ct_run *run, const Adapter *adapter,
                                                 const ct_value *given) {
    Entry entry = py_enter(run);
    ct_value args[MOST_PARAMETERS] = {given[0]};
    Call call = {run, entry.session, adapter, args, ct_foreign_self(args[0]), NULL};
    call.fitting = call.subject ? adapter->on_foreign : NULL;
    for (size_t i = 1; i < adapter->count; i++) {
        args[i] = adapter->keeps >> i & 1 ? given[i] : py_plain(run, given[i]);
        if (adapter->on_argument && ct_foreign_self(args[i]))
            call.fitting = adapter->on_argument;
    }
    Handler *handler = adapter->always ? adapter->always : call.fitting;
    return py_leave(entry, handler && !ct_has_failed(run) ? handler(&call) : finish(&call));
}

static ct_value adapt(ct_run *run, const ct_value *args) {
    const Adapter *adapter = ct_intrinsic_data(run);
    bool is_native = !adapter->always;
    for (size_t i = 0; i < adapter->count; i++)
        is_native &= !ct_foreign_self(args[i]);
    ct_value result = is_native ? adapter->original(run, args) : handle(run, adapter, args);
    return ct_type_of(result) == CT_UNDEFINED ? py_as_undefined(run, result) : result;
}

/* ---- Taking the places of the engine's rows ---- */

static size_t count_parameters(const char *parameters) {
    size_t count = 1;
    bool is_quoted = false;
    for (const char *at = parameters; *at; at++) {
        is_quoted ^= *at == '\'';
        if (!is_quoted && *at == ',')
            count++;
        if (!is_quoted && *at == '/')
            count--;
    }
    return count;
}

typedef struct Rows {
    ct_intrinsic items[MOST_ADAPTERS];
    size_t count;
} Rows;

static void adapt_row(void *data, const ct_intrinsic *row) {
    Rows *rows = data;
    Adapter *adapter = adapters;
    while (adapter->name && (adapter->kind != row->kind || strcmp(adapter->name, row->name) != 0))
        adapter++;
    if (!adapter->name &&
        (row->kind != CT_STRING_METHOD || adapter == &adapters[MOST_ADAPTERS - 1]))
        return;
    adapter->kind = row->kind;
    adapter->name = row->name;
    adapter->original = row->function;
    adapter->count = count_parameters(row->parameters);
    ct_intrinsic *adapted = &rows->items[rows->count++];
    *adapted = *row;
    adapted->function = adapt;
    adapted->data = adapter;
}

bool py_adapt_builtins(ct_engine *engine) {
    static Rows rows; /* the same for every engine */
    if (rows.count == 0)
        ct_each_intrinsic(engine, CT_DIALECT_JINJA, adapt_row, &rows);
    return ct_define(engine, rows.items, rows.count);
}
