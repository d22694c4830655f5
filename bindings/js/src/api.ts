/** All that the package exports, from either of its entries. */

export {
  type ChatArguments,
  type ChatOptions,
  ChatTemplate,
  type GrammarSyntax,
  type Messages,
  type Output,
  type ParsedMessage,
  Parser,
  type Segment,
  type Tokenizer,
} from "./chat.js";
export {
  type Api,
  Conversation,
  type ConversationOptions,
  type Outcome,
  Prompt,
  type RenderOptions,
} from "./conversation.js";
export {
  Environment,
  type EnvironmentOptions,
  type Limits,
  type Report,
  Template,
} from "./environment.js";
export {
  BundleError,
  CommandError,
  DataError,
  LimitError,
  NotAllowedError,
  StoreError,
  TemplateError,
  TemplateNotFound,
  TemplateRuntimeError,
  TemplateSyntaxError,
  UndefinedError,
} from "./errors.js";
export { BundleLoader, DictLoader, FunctionLoader, type Loader } from "./loaders.js";
export { type Piece, type Pieces, Reply, type ReplyOptions, Stream } from "./replies.js";
export { type PlatformStore } from "./stores.js";
export { type Offered, type StandardSchema, type Tool, tool } from "./tools.js";
export {
  type Data,
  type Event,
  json,
  type Json,
  type JsonText,
  Markup,
  type Result,
  type Span,
} from "./values.js";
export { memorySize } from "./wasm.js";
