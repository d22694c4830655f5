/** The format of messages in the module's memory. module/module.h describes it. */

export const enum Tag {
  Undefined,
  Null,
  Boolean,
  SmallInteger,
  Float,
  Integer,
  BigInteger,
  Ascii,
  String,
  Safe,
  Json,
  List,
  Map,
  End,
  Object,
  Key,
  Jump,
}

export const enum ObjectKind {
  Function,
  Instance,
  Date,
}

export const enum Size {
  TagBits = 5,
  Word = 4,
  /** Every chunk keeps room for a jump to the next. */
  Jump = 8,
  /** A session starts with its inbox, so the two have one address. */
  Inbox = 8192,
  FirstChunk = 128,
  LargestChunk = 65_536,
  /** Up to this length, a loop copies a string faster than a call of the encoder. */
  ShortString = 32,
  LongestString = 0x7ff_ffff,
  MostItems = 0x3ff_ffff,
  Deepest = 1000,
}

/** An object that stays in JavaScript. A function is called with its holder as `this`. */
export interface Held {
  value: unknown;
  holder: unknown;
}
