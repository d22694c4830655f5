/** The errors. One that your own function throws comes through as it is. */

/** A failure with its place. `report` has the source line and a caret too. */
export class TemplateError extends Error {
  override name = "TemplateError";

  constructor(
    message: string,
    readonly template = "",
    readonly line = 0,
    readonly column = 0,
    readonly report = message,
  ) {
    super(line ? `${template}:${String(line)}:${String(column)}: ${message}` : message);
  }
}

/** The source is no template. */
export class TemplateSyntaxError extends TemplateError {
  override name = "TemplateSyntaxError";
}

/** The render failed. */
export class TemplateRuntimeError extends TemplateError {
  override name = "TemplateRuntimeError";
}

/** Something that is not there was used. */
export class UndefinedError extends TemplateRuntimeError {
  override name = "UndefinedError";
}

/** No template has the name. */
export class TemplateNotFound extends TemplateError {
  override name = "TemplateNotFound";
}

/** The data or the state is not as it must be. */
export class DataError extends TemplateError {
  override name = "DataError";
}

/** The bundle is damaged or newer, or needs a function that the environment lacks. */
export class BundleError extends TemplateError {
  override name = "BundleError";
}

/** A limit was reached. The option `limits` raises them. */
export class LimitError extends TemplateError {
  override name = "LimitError";
}

/** The store could not be read or written. */
export class StoreError extends TemplateRuntimeError {
  override name = "StoreError";
}

/** A grant is lacking, or the node may not do this. */
export class NotAllowedError extends TemplateRuntimeError {
  override name = "NotAllowedError";
}

/** Throw it in a tool, a command or a spell to give an `error` event, and let the reply go on. */
export class CommandError extends Error {
  override name = "CommandError";
}

/** The fields of a `ct_error`. */
export type Failure = [
  kind: number,
  message: string,
  template: string,
  line: number,
  column: number,
  report: string,
];

const CLASS_OF_KIND: Record<number, typeof TemplateError | undefined> = {
  1: TemplateSyntaxError,
  2: UndefinedError,
  4: TemplateNotFound,
  5: DataError,
  6: BundleError,
  7: LimitError,
  8: LimitError,
  11: NotAllowedError,
  12: StoreError,
};
const WRONG_SETTING = 13;

function inCamelCase(text: string): string {
  return text.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

export function errorOf([kind, message, ...place]: Failure): Error {
  if (kind === WRONG_SETTING) {
    // The library was given the key in snake case, and quotes one that it does not know as it got it.
    const isUnknown = message.startsWith("there is no setting");
    return new TypeError(isUnknown ? inCamelCase(message) : message);
  }
  return new (CLASS_OF_KIND[kind] ?? TemplateRuntimeError)(message, ...place);
}
