import type { SharedV3ProviderMetadata } from '@ai-sdk/provider';
import type { PromptImage } from '../../agents/chat/chat-view';

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** The arguments as the model wrote them. They may be invalid JSON. */
  readonly input: string;
  /** Provider data that must be sent back unchanged. */
  readonly metadata?: SharedV3ProviderMetadata;
}

export interface Thought {
  readonly text: string;
  /** Provider data, such as a signature, that must be sent back unchanged. */
  readonly metadata?: SharedV3ProviderMetadata;
}

export interface AssistantMessage {
  readonly role: 'assistant';
  readonly text: string;
  readonly calls?: readonly ToolCall[];
  readonly thoughts?: readonly Thought[];
  /** `text` in its parts, where OpenAI marked each as `commentary` or as its `final_answer`. */
  readonly phases?: readonly { readonly text: string; readonly phase?: string }[];
  /** The `provider/model` that wrote it. Only that model is sent its thoughts again. */
  readonly by?: string;
}

/** Plain JSON. System messages come first, and every tool call is followed by its result. */
export type ModelMessage =
  | { readonly role: 'system'; readonly text: string }
  | { readonly role: 'user'; readonly text: string; readonly images?: readonly PromptImage[] }
  | AssistantMessage
  | {
      readonly role: 'tool';
      readonly callId: string;
      readonly text: string;
      readonly isError?: boolean;
    };

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema of its arguments. */
  readonly schema: object;
}
