"""Ids in the form that transformers gives them: truncated, padded, and as tensors."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]

_PADDINGS = {False: "do_not_pad", None: "do_not_pad", True: "longest"}
_TRUNCATIONS = {False: "do_not_truncate", None: "do_not_truncate", True: "longest_first"}
_TENSORS = {"pt": ("torch", "tensor"), "np": ("numpy", "array"), "mlx": ("mlx.core", "array")}
_FURTHER_OPTIONS = (
    "pad_to_multiple_of",
    "padding_side",
    "return_attention_mask",
    "return_token_type_ids",
    "return_length",
)
# A model that has no greatest length gives a number beyond this.
_ENDLESS = 1 << 60


class Columns(dict[str, Any]):
    """As transformers' BatchEncoding: a dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def to(self, *arguments: Any, **options: Any) -> Columns:
        """Moves each of PyTorch's tensors to a device."""
        for name, column in self.items():
            if hasattr(column, "to"):
                self[name] = column.to(*arguments, **options)
        return self


def _choice(name: str, given: Any, choices: tuple[str, ...]) -> str:
    """`given` may be a member of one of transformers' enums."""
    word: str = getattr(given, "value", given)
    if word not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {given!r}")
    return word


class Layout:
    """The options of `apply_chat_template` that concern ids. `config` has the model's defaults."""

    def __init__(
        self,
        config: Mapping[str, Any],
        padding: Any,
        truncation: Any,
        max_length: int | None,
        return_tensors: Any,
        further: Mapping[str, Any],
    ) -> None:
        for name in further:
            _choice("a key of tokenizer_kwargs", name, _FURTHER_OPTIONS)
        if max_length is not None and max_length < 0:
            raise ValueError("max_length cannot be negative")
        if truncation is None and padding is False and max_length is not None:
            truncation = True
        self._padding = _choice(
            "padding", _PADDINGS.get(padding, padding), ("longest", "max_length", "do_not_pad")
        )
        truncation = _choice(
            "truncation",
            _TRUNCATIONS.get(truncation, truncation),
            ("longest_first", "only_first", "do_not_truncate"),
        )
        if max_length is None and config.get("model_max_length", _ENDLESS) < _ENDLESS:
            max_length = config["model_max_length"]
        if max_length is None and self._padding == "max_length":
            self._padding = "do_not_pad"
        self._max_length = max_length or 0
        self._truncates = truncation != "do_not_truncate" and max_length is not None
        self._multiple: int = further.get("pad_to_multiple_of") or 1
        if self._truncates and self.pads and self._max_length % self._multiple:
            raise ValueError("max_length must be a multiple of pad_to_multiple_of")

        side = further.get("padding_side") or config.get("padding_side", "right")
        self._pads_left = _choice("padding_side", side, ("left", "right")) == "left"
        self._truncates_left = config.get("truncation_side") == "left"
        self._tensors = return_tensors and _choice("return_tensors", return_tensors, (*_TENSORS,))
        self._inputs, self._further = config.get("model_input_names", ["attention_mask"]), further

    @property
    def pads(self) -> bool:
        return self._padding != "do_not_pad"

    def _wants(self, column: str) -> bool:
        asked = self._further.get(f"return_{column}")
        return column in self._inputs if asked is None else bool(asked)

    def _truncated(self, rows: list[list[int]]) -> list[list[int]]:
        if not self._truncates:
            return rows
        if self._truncates_left:
            return [row[max(len(row) - self._max_length, 0) :] for row in rows]
        return [row[: self._max_length] for row in rows]

    def _padded(self, rows: list[list[int]], filler: int) -> list[list[int]]:
        if not self.pads:
            return rows
        length = max(map(len, rows)) if self._padding == "longest" else self._max_length
        length += -length % self._multiple
        if self._pads_left:
            return [[filler] * (length - len(row)) + row for row in rows]
        return [row + [filler] * (length - len(row)) for row in rows]

    def _as_tensor(self, rows: list[Any]) -> Any:
        module_name, function_name = _TENSORS[self._tensors]
        module = importlib.import_module(module_name)
        if len({len(row) for row in rows if isinstance(row, list)}) < 2:
            return getattr(module, function_name)(rows)
        if self._tensors == "np":
            return module.array([module.array(row) for row in rows], dtype=object)
        raise ValueError("rows of different lengths make no tensor; pass padding=True")

    def columns(self, results: list[Json], pad_id: int, is_batch: bool) -> Columns:
        """From the library's results, each with `ids` and perhaps `mask`."""
        ids = self._truncated([result["ids"] for result in results])
        rows: Json = {"input_ids": self._padded(ids, pad_id)}
        if self._wants("token_type_ids"):
            rows["token_type_ids"] = [[0] * len(row) for row in rows["input_ids"]]
        if self._wants("attention_mask"):
            rows["attention_mask"] = self._padded([[1] * len(row) for row in ids], 0)
        if self._wants("length"):
            rows["length"] = [len(row) for row in rows["input_ids"]]
        if "mask" in results[0]:
            masks = self._truncated([result["mask"] for result in results])
            rows["assistant_masks"] = self._padded(masks, 0)
        if self._tensors:
            return Columns({name: self._as_tensor(column) for name, column in rows.items()})
        if is_batch:
            return Columns(rows)
        # transformers leaves the length of a single conversation in a list.
        return Columns({name: one if name == "length" else one[0] for name, one in rows.items()})
