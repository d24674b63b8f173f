import type { LanguageModelV3 } from '@ai-sdk/provider';

/** All that the router needs of a model. */
export type StreamingModel = Pick<LanguageModelV3, 'doStream'>;

/** What only the editor can give the router. The command line has none. */
export interface RouterHost {
  /** The key that "Vis: Set Provider" stored for this provider. */
  secret(providerId: string): Promise<string | undefined>;
  /** One of the editor's own language models. Absent in a process that only holds its keys. */
  readonly editorModel?: (name: string) => StreamingModel;
}
