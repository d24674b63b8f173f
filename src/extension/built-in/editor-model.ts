import { ReadableStream } from 'node:stream/web';
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3FilePart,
  LanguageModelV3Message,
  LanguageModelV3StreamPart as Part,
} from '@ai-sdk/provider';
import * as vscode from 'vscode';
import type { RouterHost, StreamingModel } from '../../engine/built-in/router/types';
import { Refusal } from '../../engine/system/errors';
import { secretName } from './secrets';

type ChatPart = vscode.LanguageModelTextPart;

/** The editor's models report no usage, so the router estimates it. */
const UNKNOWN_USAGE = {
  inputTokens: { total: undefined, noCache: undefined, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: undefined, text: undefined, reasoning: undefined },
};

/** Adapts one of VS Code's language models, such as Copilot's, for the router. */
export function editorModel(name: string): StreamingModel {
  return {
    doStream: (options) => Promise.resolve({ stream: ReadableStream.from(reply(name, options)) }),
  };
}

async function* reply(name: string, options: LanguageModelV3CallOptions): AsyncGenerator<Part> {
  const model = modelNamed(await vscode.lm.selectChatModels(), name);
  const tools = options.tools?.flatMap((tool) =>
    tool.type === 'function' ? { ...tool, description: tool.description ?? '' } : [],
  );
  const stop = new vscode.CancellationTokenSource();
  options.abortSignal?.addEventListener('abort', () => stop.cancel());
  try {
    options.abortSignal?.throwIfAborted();
    const response = await model.sendRequest(
      options.prompt.map(toMessage),
      { tools, justification: "Vis's built-in agent answers with the model that you chose." },
      stop.token,
    );
    for await (const part of response.stream) {
      if (part instanceof vscode.LanguageModelTextPart) {
        yield { type: 'text-delta', id: 'text', delta: part.value };
      } else if (part instanceof vscode.LanguageModelToolCallPart) {
        const input = JSON.stringify(part.input);
        yield { type: 'tool-call', toolCallId: part.callId, toolName: part.name, input };
      } else yield { type: 'raw', rawValue: null };
    }
    options.abortSignal?.throwIfAborted();
    yield { type: 'finish', finishReason: { unified: 'stop', raw: 'stop' }, usage: UNKNOWN_USAGE };
  } catch (error) {
    // Retrying does not help if consent was denied, the quota is spent or the model is gone.
    const lasting = error instanceof vscode.LanguageModelError && error.code !== 'Unknown';
    throw lasting ? new Refusal(error.message) : error;
  } finally {
    stop.dispose();
  }
}

/** `name` is `vendor/id`. Without its vendor it means Copilot's, or the only one that fits. */
function modelNamed(models: vscode.LanguageModelChat[], name: string): vscode.LanguageModelChat {
  const named = (nameOf: (model: vscode.LanguageModelChat) => string): typeof models =>
    models.filter((model) => nameOf(model) === name);
  const matches =
    [
      named(({ vendor, id }) => `${vendor}/${id}`),
      named(({ id }) => id),
      named(({ family }) => family),
    ].find(({ length }) => length > 0) ?? [];
  const vendors = [...new Set(matches.map(({ vendor }) => vendor))];
  const model =
    vendors.length > 1 ? matches.find(({ vendor }) => vendor === 'copilot') : matches[0];
  if (model) return model;
  throw new Refusal(
    vendors.length > 1
      ? `${vendors.join(' and ')} each offer a model of this name. Run "Vis: Set Provider" to pick one.`
      : 'VS Code offers no such model. Sign in to its provider.',
  );
}

/** The API has no system or tool role, so both are sent as the user. */
function toMessage(message: LanguageModelV3Message): vscode.LanguageModelChatMessage {
  const chat = vscode.LanguageModelChatMessage;
  const text = (value: string): vscode.LanguageModelTextPart =>
    new vscode.LanguageModelTextPart(value);
  switch (message.role) {
    case 'system':
      return chat.User(message.content);
    case 'user':
      return chat.User(
        message.content.map((part) => (part.type === 'text' ? text(part.text) : image(part))),
      );
    case 'assistant':
      return chat.Assistant(
        message.content.flatMap<vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart>(
          (part) => {
            if (part.type === 'text') return text(part.text);
            if (part.type !== 'tool-call') return [];
            return new vscode.LanguageModelToolCallPart(
              part.toolCallId,
              part.toolName,
              part.input as object,
            );
          },
        ),
      );
    case 'tool':
      return chat.User(
        message.content.flatMap((part) =>
          part.type === 'tool-result' &&
          'value' in part.output &&
          typeof part.output.value === 'string'
            ? new vscode.LanguageModelToolResultPart(part.toolCallId, [text(part.output.value)])
            : [],
        ),
      );
  }
}

/** The oldest VS Code that Vis supports has no part for images. */
function image({ data, mediaType }: LanguageModelV3FilePart): ChatPart {
  const { LanguageModelDataPart: DataPart } = vscode as {
    LanguageModelDataPart?: { image(data: Uint8Array, mime: string): ChatPart };
  };
  if (!DataPart) throw new Refusal('This version of VS Code cannot show its models an image.');
  return DataPart.image(Buffer.from(data as string, 'base64'), mediaType);
}

export function routerHost(secrets: vscode.SecretStorage): RouterHost {
  return { secret: async (id) => secrets.get(secretName(id)), editorModel };
}
