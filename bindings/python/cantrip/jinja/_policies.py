"""`Environment.policies`, as filters that replace the engine's own where a policy was changed."""

import json
from collections.abc import Mapping
from typing import Any

from .utils import Markup

DEFAULTS: dict[str, Any] = {
    "compiler.ascii_str": True,
    "ext.i18n.trimmed": False,
    "json.dumps_function": None,
    "json.dumps_kwargs": {"sort_keys": True},
    "truncate.leeway": 5,
    "urlize.extra_schemes": None,
    "urlize.rel": "noopener",
    "urlize.target": None,
}
_HTML_SAFE = {ord(sign): f"\\u{ord(sign):04x}" for sign in "<>&'"}


def filters_for(policies: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    def tojson(value: Any, indent: int | None = None) -> Markup:
        settings = policies["json.dumps_kwargs"] | ({} if indent is None else {"indent": indent})
        return Markup(
            (policies["json.dumps_function"] or json.dumps)(value, **settings).translate(_HTML_SAFE)
        )

    def truncate(text: str, /, *args: Any, **kwargs: Any) -> Any:
        leeway = {} if len(args) > 3 else {"leeway": policies["truncate.leeway"]}
        return own["truncate"](text, *args, **leeway | kwargs)

    def urlize(text: str, /, *args: Any, **kwargs: Any) -> Any:
        if policies["urlize.rel"] != DEFAULTS["urlize.rel"]:
            raise NotImplementedError("the policy urlize.rel is not supported; pass urlize a rel")
        settings = {name: policies[f"urlize.{name}"] for name in ("target", "extra_schemes")}
        return Markup(own["urlize"](text, *args, **settings | kwargs))

    filters = {
        "json": ("tojson", tojson),
        "truncate": ("truncate", truncate),
        "urlize": ("urlize", urlize),
    }
    changed = {key.partition(".")[0] for key, value in DEFAULTS.items() if policies[key] != value}
    return dict(filters[family] for family in changed & filters.keys())
